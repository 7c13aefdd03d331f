/** Run queues, timer heaps and the idle protocol. They know no thread of ours, so plain threads can model-check them. */
@NullMarked
package dev.gosched.internal.queue;

import org.jspecify.annotations.NullMarked;
