package dev.gosched;

/** The code of a goroutine. */
@FunctionalInterface
public interface Body {
    /** May throw anything; {@link Go#run} says where a failure goes. */
    void run() throws Throwable;
}
