/** Servers in processes of their own, and the clients that load them over loopback. */
@NullMarked
package dev.gosched.bench.server;

import org.jspecify.annotations.NullMarked;
