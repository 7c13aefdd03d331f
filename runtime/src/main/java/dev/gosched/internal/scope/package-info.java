/** Goroutines that are cancelled together, and where their failures go. */
@NullMarked
package dev.gosched.internal.scope;

import org.jspecify.annotations.NullMarked;
