/** The JDK's virtual threads: how to make, switch, suspend and inspect them. */
@NullMarked
package dev.gosched.internal.jvm.threads;

import org.jspecify.annotations.NullMarked;
