/**
 * The work that JVM peers do. A workload is a public method that takes a {@link
 * dev.gosched.bench.workload.Run}; methods of one name do the same work on every peer, as does the
 * function registered under that name in {@code bench/go}.
 */
@NullMarked
package dev.gosched.bench.workload;

import org.jspecify.annotations.NullMarked;
