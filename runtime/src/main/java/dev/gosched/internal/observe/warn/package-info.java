/** The warnings that an operator gets on standard error. */
@NullMarked
package dev.gosched.internal.observe.warn;

import org.jspecify.annotations.NullMarked;
