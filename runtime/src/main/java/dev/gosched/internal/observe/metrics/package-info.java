/** What JMX, Micrometer and the Flight Recorder have in common. */
@NullMarked
package dev.gosched.internal.observe.metrics;

import org.jspecify.annotations.NullMarked;
