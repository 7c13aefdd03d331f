/** Shows what goroutines are doing, which of them are stuck, and which code holds up the scheduler. */
@NullMarked
package dev.gosched.diag;

import org.jspecify.annotations.NullMarked;
