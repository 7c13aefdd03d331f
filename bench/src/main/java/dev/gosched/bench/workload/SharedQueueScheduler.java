package dev.gosched.bench.workload;

import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Go's scheduler before it had Ps: Ms take goroutines from one queue under one lock, and sleep when it is empty. A monitor
 * spins briefly before it sleeps, as Go's lock did.
 */
final class SharedQueueScheduler implements Executor, AutoCloseable {
    private final ArrayDeque<Runnable> queue = new ArrayDeque<>();
    private int sleepers;
    private boolean closed;

    SharedQueueScheduler(int machines) {
        for (int i = 0; i < machines; i++) {
            Thread.ofPlatform().daemon().start(this::schedule);
        }
    }

    /** Wakes an M only if one sleeps that nobody has woken yet. */
    @Override
    public synchronized void execute(Runnable goroutine) {
        queue.add(goroutine);
        if (sleepers > 0) {
            sleepers--;
            notify();
        }
    }

    private void schedule() {
        try {
            for (Runnable goroutine = take(); goroutine != null; goroutine = take()) {
                goroutine.run();
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException("Nothing interrupts an M", e);
        }
    }

    /** A spurious wake-up leaves the count too high, which costs a needless notify and loses none. */
    private synchronized @Nullable Runnable take() throws InterruptedException {
        while (queue.isEmpty() && !closed) {
            sleepers++;
            wait();
        }
        return queue.poll();
    }

    /** The Ms end once the queue is empty. */
    @Override
    public synchronized void close() {
        closed = true;
        notifyAll();
    }
}
