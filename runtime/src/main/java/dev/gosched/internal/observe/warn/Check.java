package dev.gosched.internal.observe.warn;

/** Looks for one kind of trouble, about once a second, on the {@link Watchdog}'s behalf. */
public interface Check {
    /** The warning in whole lines, or nothing. The time is on the scheduler's clock. */
    String look(long now);
}
