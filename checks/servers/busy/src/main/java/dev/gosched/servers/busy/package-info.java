/** What the servers have in common. */
@NullMarked
package dev.gosched.servers.busy;

import org.jspecify.annotations.NullMarked;
