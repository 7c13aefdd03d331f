/** Model checks of the runtime's own classes, and the mutations that each check must catch. */
@NullMarked
package dev.gosched.verify;

import org.jspecify.annotations.NullMarked;
