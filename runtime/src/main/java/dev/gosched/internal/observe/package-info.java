/** Watches a scheduler from outside: dumps, deadlocks and leaks, blame, live figures and traces. */
@NullMarked
package dev.gosched.internal.observe;

import org.jspecify.annotations.NullMarked;
