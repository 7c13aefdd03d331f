/** Stands in for the JDK's pool, so that plain virtual threads become goroutines. */
@NullMarked
package dev.gosched.internal.adopt;

import org.jspecify.annotations.NullMarked;
