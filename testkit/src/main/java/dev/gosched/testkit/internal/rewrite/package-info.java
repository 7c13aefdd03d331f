/** Rewrites the program and the JDK, so that they call the simulation where it needs a say. */
@NullMarked
package dev.gosched.testkit.internal.rewrite;

import org.jspecify.annotations.NullMarked;
