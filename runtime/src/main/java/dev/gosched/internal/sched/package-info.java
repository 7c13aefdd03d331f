/** G, M and P, and the search for work. {@link dev.gosched.internal.sched.Scheduler} is the entry point. */
@NullMarked
package dev.gosched.internal.sched;

import org.jspecify.annotations.NullMarked;
