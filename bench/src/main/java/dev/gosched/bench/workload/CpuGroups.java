package dev.gosched.bench.workload;

import dev.gosched.Chan;
import dev.gosched.CpuGroup;
import dev.gosched.Go;
import dev.gosched.sync.WaitGroup;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;

/** Weights and limits, judged by the work that gets done and by the OS's clocks, never by the groups' own accounts. */
public final class CpuGroups {
    /** What a member does after each turn of its work. A case has a parameter of that name. */
    public enum Habit {
        SPIN,
        YIELD,
        BLOCK
    }

    private static final Duration NAP = Duration.ofNanos(20_000);
    private static final int TURN_MICROS = 200;
    private static final int SWITCH_TRIALS = 7;

    /** Two goroutines in one group against 500 in another. */
    public void shares(Run run) throws Exception {
        var load = new Load(Scheduler.GOSCHED, run);
        var few = CpuGroup.named("few").setWeight(run.get("fewWeight"));
        var many = CpuGroup.named("many").setWeight(run.get("manyWeight"));
        LongAdder fewTurns = fill(few, 2, load, run);
        LongAdder manyTurns = fill(many, 500, load, run);
        Thread.sleep(settling(run));
        long fewBefore = fewTurns.sum();
        long manyBefore = manyTurns.sum();
        long usedBefore = cpuTimeOfMs();
        long chargedBefore = charged(few, many);
        Thread.sleep(run.window());
        double ratio = (double) (fewTurns.sum() - fewBefore) / (double) (manyTurns.sum() - manyBefore);
        long charged = charged(few, many) - chargedBefore;
        run.report(Metric.ACCOUNT_ERROR, percentOff((double) charged, (double) (cpuTimeOfMs() - usedBefore)));
        run.report(Metric.SHARE_ERROR, percentOff(ratio, (double) run.get("fewWeight") / run.get("manyWeight")));
        finish(load, run, fewTurns, manyTurns);
    }

    /** Reports the worst of the windows. */
    public void limited(Run run) throws Exception {
        var load = new Load(Scheduler.GOSCHED, run);
        double limit = run.get("percent") / 100.0;
        LongAdder turns = fill(CpuGroup.named("limited").setLimit(limit), run.get("tasks"), load, run);
        double worst = 0;
        for (int i = 0; i < run.get("windows"); i++) {
            long start = System.nanoTime();
            long before = cpuTimeOfMs();
            Thread.sleep(run.window());
            double cores = coresUsedSince(start, before);
            worst = Math.max(worst, percentOff(cores, limit));
        }
        run.report(Metric.LIMIT_ERROR, worst);
        finish(load, run, turns);
    }

    /** Requests that take a tenth of a core, first alone and then beside a group that wants every core. */
    public void background(Run run) throws Exception {
        var load = new Load(Scheduler.GOSCHED, run);
        serveRequests(load, run, settling(run));
        double alone = p99(serveRequests(load, run, run.window()));
        LongAdder turns = fill(CpuGroup.named("background").setWeight(1), run.get("tasks"), load, run);
        serveRequests(load, run, settling(run));
        long start = System.nanoTime();
        long before = cpuTimeOfMs();
        Latencies beside = serveRequests(load, run, run.window());
        run.report(Metric.PS_BUSY, 100 * coresUsedSince(start, before) / Go.maxProcs());
        run.report(Metric.ADDED_P99, p99(beside) - alone);
        run.report(beside);
        finish(load, run, turns);
    }

    /** Each switch is to another group. */
    public void yieldingInGroups(Run run) {
        int each = run.share(run.get("tasks"));
        compareSwitches(run, each, () -> {
            for (int i = 0; i < each; i++) {
                Go.yieldNow();
            }
        });
    }

    /** Each group has a pair that takes turns over a channel. */
    public void pingpongInGroups(Run run) {
        int each = run.share(run.get("tasks"));
        compareSwitches(run, each, () -> {
            Chan<Boolean> ball = Chan.unbuffered();
            Go.go(() -> {
                for (int i = 0; i < each; i++) {
                    ball.send(true);
                }
            });
            for (int i = 0; i < each; i++) {
                ball.receive();
            }
        });
    }

    /** Times the tasks before the process has any group, and then with a group for each. */
    private static void compareSwitches(Run run, int each, Runnable task) {
        double without = medianNanos(run, _ -> task);
        var groups = new CpuGroup[run.get("tasks")];
        Arrays.setAll(groups, i -> CpuGroup.named("group-" + i));
        double with = medianNanos(run, i -> () -> groups[i].run(task::run));
        run.report(Metric.ADDED_COST, 100 * (with / without - 1));
        run.report(Metric.TIME, with / each / groups.length);
    }

    /** As many trials again come first, as a warm-up. */
    private static double medianNanos(Run run, IntFunction<Runnable> tasks) {
        var nanos = new long[2 * SWITCH_TRIALS];
        for (int trial = 0; trial < nanos.length; trial++) {
            var ended = new LongAdder();
            var all = new WaitGroup();
            long start = System.nanoTime();
            for (int i = 0; i < run.get("tasks"); i++) {
                Runnable task = tasks.apply(i);
                all.go(() -> {
                    task.run();
                    ended.increment();
                });
            }
            all.await();
            nanos[trial] = System.nanoTime() - start;
            run.check(run.get("tasks"), ended.sum());
        }
        Arrays.sort(nanos, SWITCH_TRIALS, nanos.length);
        return (double) nanos[SWITCH_TRIALS + SWITCH_TRIALS / 2];
    }

    /** Starts members that work until the load stops, and returns the count of their turns. */
    private static LongAdder fill(CpuGroup group, int members, Load load, Run run) {
        Habit habit = Arrays.stream(Habit.values())
                .filter(h -> run.has(h.name()))
                .findAny()
                .orElseThrow();
        long steps = run.steps(TURN_MICROS);
        var turns = new LongAdder();
        Work member = () -> {
            do {
                Arithmetic.perform(steps);
                turns.increment();
                switch (habit) {
                    case SPIN -> {}
                    case YIELD -> Go.yieldNow();
                    case BLOCK -> Go.sleep(NAP);
                }
            } while (!load.isStopped());
        };
        group.run(() -> {
            for (int i = 0; i < members; i++) {
                load.start(member);
            }
        });
        return turns;
    }

    private static Latencies serveRequests(Load load, Run run, Duration window) {
        var delays = new Latencies();
        for (var over = Load.after(window); !over.getAsBoolean(); ) {
            load.request(run.steps(TURN_MICROS), delays);
            LockSupport.parkNanos(10_000L * TURN_MICROS);
        }
        return delays;
    }

    private static Duration settling(Run run) {
        return run.window().dividedBy(2);
    }

    private static void finish(Load load, Run run, LongAdder... turns) throws Exception {
        load.finish();
        run.check(turns.length, Arrays.stream(turns).filter(t -> t.sum() > 0).count());
    }

    private static double p99(Latencies delays) {
        return Objects.requireNonNull(delays.percentiles().get(Metric.P99));
    }

    private static double percentOff(double actual, double wanted) {
        return 100 * Math.abs(actual / wanted - 1);
    }

    private static long charged(CpuGroup one, CpuGroup other) {
        return one.cpuTime()
                .plus(other.cpuTime())
                .plus(CpuGroup.named("default").cpuTime())
                .toNanos();
    }

    private static double coresUsedSince(long start, long cpuTimeThen) {
        return (double) (cpuTimeOfMs() - cpuTimeThen) / (double) (System.nanoTime() - start);
    }

    private static long cpuTimeOfMs() {
        var threads = ManagementFactory.getThreadMXBean();
        return Arrays.stream(threads.getThreadInfo(threads.getAllThreadIds()))
                .filter(info -> info != null && info.getThreadName().startsWith("gosched-M"))
                .mapToLong(info -> threads.getThreadCpuTime(info.getThreadId()))
                .sum();
    }
}
