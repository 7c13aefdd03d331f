package dev.gosched.internal.observe.report;

/** An answer to the command line, in both its forms. */
public interface Report {
    String text();

    /** A value for {@link dev.gosched.internal.text.Json#write}. */
    Object json();
}
