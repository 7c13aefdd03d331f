/** Run queues, timer heaps and the idle protocol. They know nothing of virtual threads, so plain threads can test them. */
@NullMarked
package dev.gosched.internal.sched.queue;

import org.jspecify.annotations.NullMarked;
