/** Groups of goroutines, and the accounts of their CPU time. */
@NullMarked
package dev.gosched.internal.group;

import org.jspecify.annotations.NullMarked;
