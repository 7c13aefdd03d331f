/** Tests of concurrent code that repeat exactly: {@link Simulated} for JUnit, and {@link Simulation} beneath it. */
@NullMarked
package dev.gosched.testkit;

import org.jspecify.annotations.NullMarked;
