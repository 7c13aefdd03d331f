/** The commands that change a running program. */
@NullMarked
package dev.gosched.internal.observe.steer;

import org.jspecify.annotations.NullMarked;
