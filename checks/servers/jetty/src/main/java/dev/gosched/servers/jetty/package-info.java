/** Serves on a loopback port, and prints it. */
@NullMarked
package dev.gosched.servers.jetty;

import org.jspecify.annotations.NullMarked;
