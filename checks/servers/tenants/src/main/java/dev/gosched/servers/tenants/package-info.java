/** A server for the example of a servlet filter. */
@NullMarked
package dev.gosched.servers.tenants;

import org.jspecify.annotations.NullMarked;
