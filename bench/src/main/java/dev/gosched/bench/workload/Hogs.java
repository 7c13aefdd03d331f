package dev.gosched.bench.workload;

import java.math.BigInteger;
import java.time.Duration;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;

/**
 * A 1 ms sleeper beside tasks that never yield. A platform thread stops the hogs, so the case also
 * ends on a scheduler that never runs the sleeper again.
 */
public final class Hogs {
    private static final Duration NAP = Duration.ofMillis(1);
    private static final Pattern CATASTROPHIC = Pattern.compile("(.*a){30}");
    private static final long MULTIPLIER = 6_364_136_223_846_793_005L;
    private static final BigInteger WORD = BigInteger.ONE.shiftLeft(Long.SIZE);

    /** What a hog returns in place of its number of steps if its result is wrong. */
    private static final long WRONG = -1;

    private final Scheduler scheduler;
    private volatile boolean stopped;

    public Hogs(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    public void spinningHogs(Run run) throws Exception {
        var unhindered = new Herd(scheduler.procs(), this::spin);
        Thread.sleep(run.window().dividedBy(2));
        unhindered.stop();

        Herd herd = besideSleeper(run, this::spin);
        run.report(Metric.THROUGHPUT, 100 * herd.stepsPerNano() / unhindered.stepsPerNano());
        run.report(
                Metric.SMALLEST_SHARE,
                100 * (herd.steps().getMin() / herd.steps().getAverage()));
    }

    public void regexHogs(Run run) throws Exception {
        besideSleeper(run, this::backtrack);
    }

    private Herd besideSleeper(Run run, LongSupplier hog) throws InterruptedException {
        var sleeper = new Sleeper();
        stopped = false;
        scheduler.start(sleeper::napUntilStopped);
        sleeper.started.await();

        run.start();
        var herd = new Herd(run.get("hogs"), hog);
        herd.onEveryProcessor.await();
        sleeper.recording = true;
        Thread.sleep(run.window());
        run.stop(1);
        herd.stop();
        sleeper.ended.await();

        run.check(0, Arrays.stream(herd.steps).filter(steps -> steps == WRONG).count());
        run.report(sleeper.lateness);
        run.report(Metric.WAKE_UPS, sleeper.wakeUps * 1e9 / run.window().toNanos());
        run.report(Metric.CORES, run.cores());
        return herd;
    }

    /** A loop with no call in it. Returns how often it went round. */
    private long spin() {
        long x = 1;
        long steps = 0;
        do {
            x *= MULTIPLIER;
            steps++;
        } while (!stopped);
        return x
                        == BigInteger.valueOf(MULTIPLIER)
                                .modPow(BigInteger.valueOf(steps), WORD)
                                .longValue()
                ? steps
                : WRONG;
    }

    /** One match that would take years. Returns how many characters it read. */
    private long backtrack() {
        var text = new AbandonedText();
        try {
            boolean _ = CATASTROPHIC.matcher(text).matches();
            return WRONG;
        } catch (CancellationException stop) {
            return text.reads;
        }
    }

    private final class Herd {
        private final long start = System.nanoTime();
        private final long[] steps;
        private final CountDownLatch onEveryProcessor;
        private final CountDownLatch ended;
        private long nanos;

        Herd(int size, LongSupplier hog) {
            steps = new long[size];
            onEveryProcessor = new CountDownLatch(Math.min(size, scheduler.procs()));
            ended = new CountDownLatch(size);
            stopped = false;
            for (int i = 0; i < size; i++) {
                int id = i;
                scheduler.start(() -> {
                    onEveryProcessor.countDown();
                    steps[id] = hog.getAsLong();
                    ended.countDown();
                });
            }
        }

        void stop() throws InterruptedException {
            stopped = true;
            nanos = System.nanoTime() - start;
            ended.await();
        }

        LongSummaryStatistics steps() {
            return Arrays.stream(steps).summaryStatistics();
        }

        double stepsPerNano() {
            return (double) steps().getSum() / nanos;
        }
    }

    private final class Sleeper {
        final CountDownLatch started = new CountDownLatch(1);
        final CountDownLatch ended = new CountDownLatch(1);
        final Latencies lateness = new Latencies();
        volatile boolean recording;
        int wakeUps;

        void napUntilStopped() throws InterruptedException {
            started.countDown();
            boolean last;
            do {
                long due = System.nanoTime() + NAP.toNanos();
                scheduler.sleep(NAP);
                long late = System.nanoTime() - due;
                last = stopped;
                if (recording) {
                    lateness.add(late); // Throws if the sleep was short.
                    wakeUps += last ? 0 : 1;
                }
            } while (!last);
            ended.countDown();
        }
    }

    /** Input that ends a match by throwing, which is the only way to end one. */
    private final class AbandonedText implements CharSequence {
        private static final String TEXT = "a".repeat(60) + "!";

        long reads;

        @Override
        public char charAt(int index) {
            if (stopped) {
                throw new CancellationException();
            }
            reads++;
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
