/** Serves on a loopback port of its own choosing, and prints it. */
@NullMarked
package dev.gosched.servers.helidon;

import org.jspecify.annotations.NullMarked;
