/** Every use of JDK internals. Each class looks up what it relies on when it is initialised, and fails by name. */
@NullMarked
package dev.gosched.internal.jvm;

import org.jspecify.annotations.NullMarked;
