/** Runs the test kit, Fray and Lincheck on the same programs. */
@NullMarked
package dev.gosched.compare;

import org.jspecify.annotations.NullMarked;
