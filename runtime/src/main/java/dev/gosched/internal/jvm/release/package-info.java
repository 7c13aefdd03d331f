/** What differs between the JDK releases that gosched supports. */
@NullMarked
package dev.gosched.internal.jvm.release;

import org.jspecify.annotations.NullMarked;
