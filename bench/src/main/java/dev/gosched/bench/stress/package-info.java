/** {@code bin/gosched stress}: rounds of hostile load, after each of which everything must be accounted for. */
@NullMarked
package dev.gosched.bench.stress;

import org.jspecify.annotations.NullMarked;
