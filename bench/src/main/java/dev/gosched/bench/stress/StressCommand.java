package dev.gosched.bench.stress;

import dev.gosched.Go;
import dev.gosched.internal.Assembly;
import dev.gosched.internal.sched.SchedulerStats;
import dev.gosched.internal.sched.Settings;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

/** Runs rounds until every goal is reached, then leaves goroutines frozen for the JVM's exit. */
@Command(
        name = "stress",
        description = "Runs the scheduler under hostile load until every goal is reached, and checks that nothing"
                + " stalls, leaks or gets lost. The default goal is 200,000 preemptions.",
        sortOptions = false)
public final class StressCommand implements Callable<Integer> {
    private static final long DEFAULT_PREEMPTIONS = 200_000;
    private static final Duration REPORT_PERIOD = Duration.ofSeconds(10);
    private static final int HOGS_AT_EXIT = 4;

    @Option(names = "--preemptions", paramLabel = "N", description = "A goal.")
    private @Nullable Long preemptions;

    @Option(names = "--operations", paramLabel = "N", description = "A goal: sends, receives, spawns and the like.")
    private long operations;

    @Option(names = "--duration", paramLabel = "TIME", converter = Time.class, description = "A goal, such as 30m.")
    private Duration duration = Duration.ZERO;

    @Option(names = "--seed", paramLabel = "N", description = "Fixes the load's choices, though not its timing.")
    private long seed = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);

    @Option(names = "--slice", paramLabel = "TIME", converter = Time.class, description = "Default: 200us.")
    private Duration slice = Duration.ofNanos(200_000);

    @Option(names = "--round", paramLabel = "TIME", converter = Time.class, description = "Default: 2s.")
    private Duration roundLength = Duration.ofSeconds(2);

    @Option(
            names = "--patience",
            paramLabel = "TIME",
            converter = Time.class,
            description = "A round that is this late has stalled. Default: 60s.")
    private Duration patience = Duration.ofSeconds(60);

    @Option(names = "--without", split = ",", paramLabel = "NAME", description = "Any of ${COMPLETION-CANDIDATES}.")
    private Set<Strain> without = EnumSet.noneOf(Strain.class);

    @Option(names = "--in-order", description = "Keeps the scheduler's usual order, which is otherwise randomised.")
    private boolean inOrder;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    @SuppressWarnings("UnusedVariable") // Picocli reads it.
    private boolean help;

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    private CommandSpec spec;

    /** Reads a time as the runtime's settings do. */
    static final class Time implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            try {
                Settings.Source source = Map.of("it", text)::get;
                return Duration.ofNanos(source.nanos("it", 0));
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(e.getMessage());
            }
        }
    }

    @Override
    public Integer call() throws InterruptedException {
        System.setProperty("gosched.slice", slice.toNanos() + "ns");
        System.setProperty("gosched.idleTimeout", roundLength.toNanos() + "ns"); // so that Ms come and go
        System.setProperty("gosched.shuffle", Boolean.toString(!inOrder));
        PrintWriter out = spec.commandLine().getOut();
        out.printf("seed %d, %d Ps, hogs %s%n", seed, Go.maxProcs(), stats().freezes() ? "are frozen" : "lose their P");
        try {
            runRounds(out);
            leaveHogsForExit();
        } catch (AssertionError failure) {
            PrintWriter err = spec.commandLine().getErr();
            err.printf("FAILED with seed %d: %s%n", seed, stats());
            failure.printStackTrace(err);
            err.flush();
            return ExitCode.SOFTWARE;
        } finally {
            haltIfExitStalls();
        }
        out.printf("passed; exiting with %d goroutines frozen%n", stats().frozen());
        return ExitCode.OK;
    }

    private void runRounds(PrintWriter out) throws InterruptedException {
        long wanted =
                preemptions != null ? preemptions : operations > 0 || duration.isPositive() ? 0 : DEFAULT_PREEMPTIONS;
        var random = new SplittableRandom(seed);
        var heap = new Plateau("KiB of live heap", 16 * 1024);
        var threads = new Plateau("threads", 64);
        long start = System.nanoTime();
        long done = 0;
        Duration reported = Duration.ZERO;
        for (boolean reached = false, heavy = true; !reached; heavy = !heavy) {
            var round = new Round(random.split());
            for (Strain strain : Strain.values()) {
                if (!without.contains(strain) && (heavy || !strain.isHeavy())) strain.addTo(round);
            }
            done += round.finish(roundLength, patience);
            System.gc();
            long heapKib =
                    ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1024;
            int threadCount = ManagementFactory.getThreadMXBean().getThreadCount();
            heap.check(heapKib);
            threads.check(threadCount);

            Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
            SchedulerStats stats = stats();
            reached = stats.preemptions() >= wanted && done >= operations && elapsed.compareTo(duration) >= 0;
            if (reached || elapsed.minus(reported).compareTo(REPORT_PERIOD) >= 0) {
                reported = elapsed;
                out.printf(
                        "%,d s: %,d operations, %,d goroutines, %,d preemptions, %,d freezes, %,d hand-offs;"
                                + " heap %,d KiB, %d threads%n",
                        elapsed.toSeconds(),
                        done,
                        stats.spawned(),
                        stats.preemptions(),
                        stats.timesFrozen(),
                        stats.handOffs(),
                        heapKib,
                        threadCount);
            }
        }
    }

    private void leaveHogsForExit() {
        int count = Go.maxProcs() + HOGS_AT_EXIT;
        for (int i = 0; i < count; i++) {
            Go.go(() -> {
                while (true) Thread.onSpinWait();
            });
        }
        Round.await("hogs to be frozen", patience, () -> !stats().freezes() || stats().frozen() >= HOGS_AT_EXIT);
    }

    private void haltIfExitStalls() {
        Thread.ofPlatform().daemon().start(() -> {
            LockSupport.parkNanos(patience.toNanos());
            System.err.println("FAILED: the exit has stalled\n"
                    + Round.stacks(Thread.getAllStackTraces().keySet()));
            Runtime.getRuntime().halt(ExitCode.SOFTWARE);
        });
    }

    private static SchedulerStats stats() {
        return Assembly.shared().stats();
    }
}
