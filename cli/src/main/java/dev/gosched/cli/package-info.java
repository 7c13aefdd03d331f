/**
 * The commands behind {@code bin/gosched}: one class each, listed in {@link dev.gosched.cli.Gosched}. They run in a JVM
 * tuned for a quick start, so a command with real work to do hands it to another with {@link dev.gosched.cli.Jvm}.
 */
@NullMarked
package dev.gosched.cli;

import org.jspecify.annotations.NullMarked;
