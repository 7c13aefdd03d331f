package dev.gosched.internal.sched;

import dev.gosched.Chan;
import dev.gosched.Go;
import dev.gosched.Task;
import dev.gosched.internal.Assembly;
import dev.gosched.testing.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;
import java.util.zip.Deflater;

/** Goroutines that keep busy until closed, and count their steps. */
final class Herd implements AutoCloseable {
    enum Habit {
        CALL_FREE_LOOP,
        CATASTROPHIC_REGEX,
        DEFLATER,
        /** Operations that are always ready, so that it never parks. */
        CHANNELS,
        /** Mostly holds a lock that the others want. */
        JDK_LOCK,
        MONITOR,
        YIELDING
    }

    private final List<Member> members = new ArrayList<>();
    private final List<Task<Boolean>> tasks = new ArrayList<>();
    private final ReentrantLock fairLock = new ReentrantLock(true);
    private volatile boolean stopped;

    /** Returns once each has taken a step. */
    static Herd of(int size, Habit habit) {
        var herd = new Herd();
        for (int i = 0; i < size; i++) {
            herd.members.add(herd.new Member());
        }
        for (Member member : herd.members) herd.tasks.add(Go.async(() -> member.run(habit)));
        try {
            herd.awaitProgressOfEach();
        } catch (AssertionError stuck) {
            herd.stopped = true;
            throw stuck;
        }
        return herd;
    }

    static SchedulerStats stats() {
        return Assembly.shared().stats();
    }

    /** Waits for a new goroutine to start, and to wake from that many sleeps. */
    static void awaitSleeper(int naps) {
        var taken = new AtomicInteger(-1);
        Go.go(() -> {
            while (taken.incrementAndGet() < naps) Go.sleep(Duration.ofMillis(1));
        });
        Await.until("a sleeper has woken " + naps + " times", () -> taken.get() == naps);
    }

    void awaitProgressOfEach() {
        long[] before = members.stream().mapToLong(member -> member.steps).toArray();
        for (int i = 0; i < before.length; i++) {
            int index = i;
            Await.until("hog " + i + " has taken a step", () -> members.get(index).steps > before[index]);
        }
    }

    LongSummaryStatistics steps() {
        return members.stream().mapToLong(member -> member.steps).summaryStatistics();
    }

    @Override
    public void close() {
        stopped = true;
        Await.until("the hogs have ended", () -> tasks.stream().allMatch(Task::isDone));
        tasks.forEach(Task::await);
    }

    /** It is its own text for a regex, since only the text can end a match. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // one writer
    private final class Member implements CharSequence {
        private static final String TEXT = "a".repeat(60) + "!";

        volatile long steps;
        volatile long rounds;

        boolean run(Habit habit) throws InterruptedException {
            switch (habit) {
                case CALL_FREE_LOOP -> {
                    while (!stopped) steps++;
                }
                case CATASTROPHIC_REGEX -> backtrack();
                case DEFLATER -> deflate();
                case CHANNELS -> {
                    Chan<Long> own = Chan.buffered(1);
                    while (!stopped) {
                        own.send(steps + 1);
                        steps = own.receive();
                    }
                }
                case JDK_LOCK -> {
                    while (!stopped) holdLock();
                }
                case MONITOR -> {
                    while (!stopped) holdMonitor();
                }
                case YIELDING -> {
                    for (; !stopped; steps++) Go.yieldNow();
                }
            }
            return true;
        }

        private void backtrack() {
            try {
                throw new AssertionError(
                        Pattern.compile("(.*a){30}").matcher(this).matches());
            } catch (CancellationException asAsked) {
                // The herd was closed.
            }
        }

        private void deflate() {
            byte[] plain = new byte[100_000];
            byte[] packed = new byte[2 * plain.length];
            new Random(1).nextBytes(plain);
            try (var deflater = new Deflater()) {
                for (; !stopped; steps++) {
                    deflater.reset();
                    deflater.setInput(plain);
                    deflater.finish();
                    deflater.deflate(packed);
                }
            }
        }

        private void holdLock() {
            fairLock.lock();
            try {
                outrunASlice();
            } finally {
                fairLock.unlock();
            }
        }

        /** A monitor is unfair, so a holder stays away until the others have had it. */
        private void holdMonitor() throws InterruptedException {
            synchronized (members) {
                outrunASlice();
            }
            long round = ++rounds;
            while (!stopped && members.stream().anyMatch(member -> member.rounds < round)) Thread.sleep(1);
        }

        private void outrunASlice() {
            long start = System.nanoTime();
            long length = 2 * Assembly.shared().settings().slice();
            while (!stopped && System.nanoTime() - start < length) steps++;
        }

        @Override
        public char charAt(int index) {
            if (stopped) throw new CancellationException();
            steps++;
            return TEXT.charAt(index);
        }

        @Override
        public int length() {
            return TEXT.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return TEXT.subSequence(start, end);
        }

        @Override
        public String toString() {
            return TEXT;
        }
    }
}
