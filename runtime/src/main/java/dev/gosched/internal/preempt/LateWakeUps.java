package dev.gosched.internal.preempt;

import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Scheduler;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Wake-ups from the JDK whose caller had too little stack left to use a run queue safely. Adding one takes no lock and no
 * more stack than the JDK's own pool would. Sysmon does the rest.
 */
final class LateWakeUps {
    // Each link is a pair of a goroutine and the next link. A class for it might have to be loaded on the full stack.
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

    /** Its compare-and-set runs even when there is nothing to take, so that {@link #add} finds that linked. */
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
