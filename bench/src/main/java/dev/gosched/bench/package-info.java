/** The benchmark harness: which cases exist, how a peer runs one, and how results are shown. */
@NullMarked
package dev.gosched.bench;

import org.jspecify.annotations.NullMarked;
