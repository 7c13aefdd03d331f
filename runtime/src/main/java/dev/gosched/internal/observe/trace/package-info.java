/**
 * Execution traces. While the program runs, {@code Recorder} appends raw events to a buffer for each M. When it ends,
 * {@code Interpreter} merges them into {@code Step}s, which {@code PageWriter} or {@code PerfettoWriter} writes out.
 */
@NullMarked
package dev.gosched.internal.observe.trace;

import org.jspecify.annotations.NullMarked;
