/** What the scheduler asks of the operating system, behind {@link dev.gosched.internal.os.Os}. */
@NullMarked
package dev.gosched.internal.os;

import org.jspecify.annotations.NullMarked;
