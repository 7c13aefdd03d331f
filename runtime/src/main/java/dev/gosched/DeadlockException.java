package dev.gosched;

/**
 * Thrown by {@link Go#run} when all of its goroutines wait and nothing can ever wake one, which by default is
 * known only once every thread of the process waits. The message lists what each
 * waits for. They have been interrupted, as whenever a run ends.
 */
public final class DeadlockException extends RuntimeException {
    DeadlockException(String dump) {
        super("all goroutines are asleep - deadlock!\n" + dump);
    }
}
