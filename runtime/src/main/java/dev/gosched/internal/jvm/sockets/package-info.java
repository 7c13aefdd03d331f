/** Hooks in the JDK's socket code, for the netpoller. */
@NullMarked
package dev.gosched.internal.jvm.sockets;

import org.jspecify.annotations.NullMarked;
