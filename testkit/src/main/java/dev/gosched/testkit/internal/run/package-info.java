/** Runs a body under a seed, and reports on it. Only {@code Stage} knows the runtime's internals. */
@NullMarked
package dev.gosched.testkit.internal.run;

import org.jspecify.annotations.NullMarked;
