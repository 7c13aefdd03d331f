package dev.gosched.bench.stress;

import dev.gosched.Go;
import dev.gosched.diag.Diagnostics;
import dev.gosched.diag.SchedulerMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;

/**
 * One JVM of the run. It runs rounds until every goal is reached, then leaves hogs preempted for the JVM's exit. It uses
 * only the public API, so it can strain any release.
 */
final class Load {
    static final Duration REPORT_PERIOD = Duration.ofSeconds(10);

    private static final int HOGS_AT_EXIT = 4;
    private static final int LATE_ROUNDS = 2;

    /** Many switches, and nothing that would make the runtime ask for JVMTI before the probe does. */
    private static final Set<Strain> AT_ARRIVAL =
            EnumSet.of(Strain.CHANNELS, Strain.TIMERS, Strain.LIFETIMES, Strain.JVMTI);

    private final SchedulerMXBean scheduler = Diagnostics.scheduler();
    private final long start = System.nanoTime();
    private final Options options = new Options();
    private final Setup setup;
    private final long seed;
    private final Probe probe;
    private int rounds;
    private long operations;

    private Load(String[] args) {
        setup = Setup.valueOf(args[0]);
        seed = Long.parseLong(args[1]);
        probe = new Probe(Path.of(args[2]));
        new CommandLine(options)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .parseArgs(Arrays.copyOfRange(args, 3, args.length));
    }

    /** Takes the setup, the seed, the probe's library, and then the {@link Options}. */
    public static void main(String[] args) throws InterruptedException {
        System.exit(new Load(args).run());
    }

    private int run() throws InterruptedException {
        System.out.printf("seed %d, %d Ps%n", seed, Go.maxProcs());
        try {
            runRounds();
            leaveHogsForExit();
            System.out.println("passed; exiting with hogs " + (scheduler.isFreezingHogs() ? "frozen" : "running"));
            return ExitCode.OK;
        } catch (AssertionError failure) {
            System.err.printf("FAILED in round %d%n", rounds + 1);
            failure.printStackTrace();
            return ExitCode.SOFTWARE;
        } finally {
            haltIfExitStalls();
        }
    }

    private void runRounds() throws InterruptedException {
        var random = new SplittableRandom(seed);
        var heap = new Plateau("KiB of live heap", 16 * 1024);
        var threads = new Plateau("threads", 256); // Each goroutine of a round may hold an M.
        Duration reported = Duration.ZERO;
        for (boolean reached = false; !reached; ) {
            var round = new Round(random.split(), setup == Setup.AGENT);
            for (Strain strain : Strain.values()) {
                if (isDue(strain)) strain.addTo(round, probe);
            }
            operations += round.finish(options.roundLength, options.patience);
            rounds++;
            System.gc();
            long heapKib =
                    ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1024;
            int threadCount = ManagementFactory.getThreadMXBean().getThreadCount();
            heap.check(heapKib);
            threads.check(threadCount);

            reached = hasReachedGoals();
            if (reached || elapsed().minus(reported).compareTo(REPORT_PERIOD) >= 0) {
                reported = elapsed();
                System.out.printf(
                        "%,d s: %,d operations, %,d goroutines, %,d preemptions, %,d hand-offs, %,d JVMTI samples;"
                                + " heap %,d KiB, %d threads%n",
                        reported.toSeconds(),
                        operations,
                        scheduler.getSpawned(),
                        scheduler.getPreemptions(),
                        scheduler.getHandOffs(),
                        probe.samples.sum(),
                        heapKib,
                        threadCount);
            }
        }
    }

    private boolean isDue(Strain strain) {
        if (options.without.contains(strain)) return false;
        if (strain == Strain.JVMTI) return isSampled() && (setup == Setup.LATE || hasLasted(0.5));
        if (setup == Setup.LATE) return rounds > 0 || AT_ARRIVAL.contains(strain);
        return rounds % 2 == 0 || !strain.isHeavy();
    }

    private boolean hasReachedGoals() {
        if (isSampled() && probe.samples.sum() == 0) return false;
        if (setup == Setup.LATE) return rounds >= LATE_ROUNDS;
        return hasLasted(1) && operations >= options.operations && scheduler.getPreemptions() >= options.preemptions;
    }

    private boolean isSampled() {
        return setup != Setup.LIBRARY && !options.without.contains(Strain.JVMTI);
    }

    private boolean hasLasted(double shareOfDuration) {
        return elapsed().toNanos() >= shareOfDuration * options.duration().toNanos();
    }

    private Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - start);
    }

    private void leaveHogsForExit() {
        for (int i = Go.maxProcs() + HOGS_AT_EXIT; i > 0; i--) {
            Go.go(() -> {
                while (true) Thread.onSpinWait();
            });
        }
        Round.await(
                "a hog to be frozen",
                options.patience,
                Set.of(),
                () -> !scheduler.isFreezingHogs() || isAnyThreadSuspended());
    }

    private static boolean isAnyThreadSuspended() {
        return Arrays.stream(ManagementFactory.getThreadMXBean().dumpAllThreads(false, false, 0))
                .anyMatch(ThreadInfo::isSuspended);
    }

    private void haltIfExitStalls() {
        Thread.ofPlatform().daemon().start(() -> {
            LockSupport.parkNanos(options.patience.toNanos());
            System.err.println("FAILED: the exit has stalled\n"
                    + Round.stacks(Thread.getAllStackTraces().keySet()));
            Runtime.getRuntime().halt(ExitCode.SOFTWARE);
        });
    }
}
