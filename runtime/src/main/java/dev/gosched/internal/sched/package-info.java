/** The G-M-P scheduler, and the one waiting mechanism under every primitive. docs/design.md is the tour. */
@NullMarked
package dev.gosched.internal.sched;

import org.jspecify.annotations.NullMarked;
