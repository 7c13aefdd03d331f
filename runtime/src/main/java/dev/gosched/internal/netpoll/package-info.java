/** Wakes goroutines that wait for sockets. */
@NullMarked
package dev.gosched.internal.netpoll;

import org.jspecify.annotations.NullMarked;
