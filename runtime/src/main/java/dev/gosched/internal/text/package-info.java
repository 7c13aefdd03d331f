/** Stacks and figures as the reports show them. */
@NullMarked
package dev.gosched.internal.text;

import org.jspecify.annotations.NullMarked;
