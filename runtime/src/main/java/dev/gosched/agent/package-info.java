/** Puts every virtual thread of an unchanged program on gosched. */
@NullMarked
package dev.gosched.agent;

import org.jspecify.annotations.NullMarked;
