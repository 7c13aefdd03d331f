/** The scheduler's figures as Micrometer meters. */
@NullMarked
package dev.gosched.micrometer;

import org.jspecify.annotations.NullMarked;
