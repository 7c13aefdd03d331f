/**
 * Run queues, timer heaps and the idle protocol. They do not depend on Ms or Gs, so plain threads can model-check them.
 */
@NullMarked
package dev.gosched.internal.queue;

import org.jspecify.annotations.NullMarked;
