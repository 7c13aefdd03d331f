/**
 * Execution traces. While the program runs, {@code Recorder} appends raw events to a buffer for each M. Afterwards
 * {@code Survey} finds the state at the start, and {@code Interpreter} turns the events into {@code Step}s, which
 * {@code PageWriter} or {@code PerfettoWriter} writes out.
 */
@NullMarked
package dev.gosched.internal.observe.trace;

import org.jspecify.annotations.NullMarked;
