/** Access to the JDK's internals. This package and those under it are the only ones that use them. */
@NullMarked
package dev.gosched.internal.jvm;

import org.jspecify.annotations.NullMarked;
