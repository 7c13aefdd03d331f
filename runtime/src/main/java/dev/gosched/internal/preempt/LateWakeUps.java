package dev.gosched.internal.preempt;

import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Scheduler;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Wake-ups from the JDK whose caller had too little stack left to use a run queue safely. Adding one takes no lock, and
 * no more stack than the JDK's own pool would. Sysmon then queues the goroutines.
 */
final class LateWakeUps {
    // Each link is an array of a goroutine and the next link. A class might have to be loaded, which needs stack.
    private final AtomicReference<@Nullable Object @Nullable []> newest = new AtomicReference<>();

    void add(Goroutine g) {
        @Nullable Object[] link = {g, null};
        @Nullable Object[] next;
        do {
            next = newest.get();
            link[1] = next;
        } while (!newest.compareAndSet(next, link));
    }

    boolean isEmpty() {
        return newest.get() == null;
    }

    /**
     * Queues the goroutines. The compare-and-set runs even if there are none, so that {@link #add} never has to link
     * it.
     */
    void deliverTo(Scheduler scheduler) {
        @Nullable Object[] link;
        do {
            link = newest.get();
        } while (!newest.compareAndSet(link, null));
        for (; link != null; link = (Object[]) link[1]) {
            if (link[0] instanceof Goroutine g) scheduler.ready(g);
        }
    }
}
