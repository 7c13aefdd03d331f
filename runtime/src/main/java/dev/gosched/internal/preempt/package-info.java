/** Takes Ps from blocked Ms and from goroutines that run for long. Sysmon observes, a policy decides, an enforcer acts. */
@NullMarked
package dev.gosched.internal.preempt;

import org.jspecify.annotations.NullMarked;
