/** Decides, from a seed, which of the goroutines and timers that are ready goes next. */
@NullMarked
package dev.gosched.testkit.internal.search;

import org.jspecify.annotations.NullMarked;
