/** Goroutines, channels, select, timers and contexts. Start at {@link dev.gosched.Go}. */
@NullMarked
package dev.gosched;

import org.jspecify.annotations.NullMarked;
