package dev.gosched.internal.jvm.threads;

import static dev.gosched.internal.jvm.Jdk.LANG;
import static dev.gosched.internal.jvm.Jdk.UNSAFE;

import dev.gosched.internal.jvm.Jdk;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.Spliterator;
import java.util.concurrent.CompletableFuture;

/**
 * Detaches the sets of threads from thread-per-task executors during one garbage collection, so that a live executor
 * does not make its stuck threads look reachable. Whoever needs a set meanwhile waits until it is back, so no task,
 * interrupt or end is missed. Only one instance may be in use at a time.
 */
public final class HiddenExecutors {
    private static final Class<?> TYPE = Jdk.type("java.util.concurrent.ThreadPerTaskExecutor");
    private static final long THREADS = Jdk.offset(TYPE, "threads");

    // Keeps the executors, and through them whoever waits for a set, reachable while the sets are not.
    private static final List<Object> EXECUTORS = new ArrayList<>();

    private record Hidden(Object executor, Set<Thread> threads, StandIn standIn) {}

    private final List<Hidden> hidden = new ArrayList<>();

    /** Does nothing unless the thread belongs to such an executor. */
    @SuppressWarnings("unchecked")
    public void hideThatOf(Thread thread) {
        Object executor = LANG.threadContainer(thread);
        if (!TYPE.isInstance(executor)) return;
        Set<Thread> threads = (Set<Thread>) UNSAFE.getReferenceVolatile(executor, THREADS);
        if (threads instanceof StandIn) return;
        StandIn standIn = new StandIn();
        EXECUTORS.add(executor);
        hidden.add(new Hidden(executor, threads, standIn));
        UNSAFE.putReferenceVolatile(executor, THREADS, standIn);
    }

    public void restore() {
        for (Hidden one : hidden) {
            UNSAFE.putReferenceVolatile(one.executor, THREADS, one.threads);
            one.standIn.real.complete(one.threads);
        }
        EXECUTORS.clear();
    }

    private static final class StandIn extends AbstractSet<Thread> {
        final CompletableFuture<Set<Thread>> real = new CompletableFuture<>();

        @Override
        public boolean add(Thread thread) {
            return real.join().add(thread);
        }

        @Override
        public boolean remove(Object thread) {
            return real.join().remove(thread);
        }

        @Override
        public Iterator<Thread> iterator() {
            return real.join().iterator();
        }

        @Override
        public Spliterator<Thread> spliterator() {
            return real.join().spliterator();
        }

        @Override
        public int size() {
            return real.join().size();
        }
    }
}
