/** The one waiting mechanism under channels, select, locks and timers. */
@NullMarked
package dev.gosched.internal.wait;

import org.jspecify.annotations.NullMarked;
