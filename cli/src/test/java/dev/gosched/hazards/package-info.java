/**
 * Programs that meet a hazard of production in a JVM of their own, and print what they got done. {@code JvmSafetyTest}
 * and {@code HostSafetyTest} run them.
 */
@NullMarked
package dev.gosched.hazards;

import org.jspecify.annotations.NullMarked;
