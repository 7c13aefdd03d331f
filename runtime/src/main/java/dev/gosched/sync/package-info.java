/** Locks and other ways to coordinate, with the semantics of Go's {@code sync} packages. */
@NullMarked
package dev.gosched.sync;

import org.jspecify.annotations.NullMarked;
