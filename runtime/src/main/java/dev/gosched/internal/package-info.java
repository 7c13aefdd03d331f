/** Puts a runtime together from the packages below. None of this is public API; docs/design.md is the guide. */
@NullMarked
package dev.gosched.internal;

import org.jspecify.annotations.NullMarked;
