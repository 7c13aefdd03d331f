package dev.gosched.internal.jvm.threads;

import java.util.Iterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a goroutine from being mounted while the JDK's thread dump reads it. JDK 25 crashes if a thread switches meanwhile.
 * JVMTI is meant to prevent that, but its protocol lacks a fence, so a thread that switches millions of times a second can
 * slip through.
 */
final class DumpHold {
    // A goroutine that runs on for longer than this switches seldom enough for JVMTI's own protection.
    private static final long MAX_WAIT_FOR_STOP_NANOS = 1_000_000;
    // We are not told if a dump fails, so a hold must time out.
    private static final long MAX_HOLD_NANOS = 1_000_000_000;

    private static volatile @Nullable Thread held;
    private static volatile @Nullable Thread keptWaiting;

    private DumpHold() {}

    /** The same threads, each of which is held from when it is taken until the next is asked for. */
    static Stream<Thread> each(Stream<Thread> threads) {
        Iterator<Thread> source = threads.iterator();
        Iterator<Thread> holding = new Iterator<>() {
            @Override
            public boolean hasNext() {
                held = null;
                return source.hasNext();
            }

            @Override
            public Thread next() {
                return hold(source.next());
            }
        };
        return StreamSupport.stream(Spliterators.spliteratorUnknownSize(holding, 0), false);
    }

    /** The carrier claims the thread and then looks at the hold; this does the reverse, so one sees the other. */
    private static Thread hold(Thread thread) {
        keptWaiting = null;
        held = thread;
        long start = System.nanoTime();
        while (VThread.isClaimed(thread)
                && !thread.equals(keptWaiting)
                && System.nanoTime() - start < MAX_WAIT_FOR_STOP_NANOS) Thread.onSpinWait();
        return thread;
    }

    /** For a carrier that has claimed the thread and is about to mount it. */
    @SuppressWarnings("ReferenceEquality")
    static void beforeMount(Thread thread) {
        if (held == thread) awaitRelease(thread);
    }

    @SuppressWarnings("ThreadPriorityCheck")
    private static void awaitRelease(Thread thread) {
        keptWaiting = thread;
        long start = System.nanoTime();
        while (thread.equals(held)) {
            if (System.nanoTime() - start > MAX_HOLD_NANOS) held = null;
            Thread.yield();
        }
    }
}
