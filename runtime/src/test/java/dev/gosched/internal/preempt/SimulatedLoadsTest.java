package dev.gosched.internal.preempt;

import static dev.gosched.internal.group.Group.NO_LIMIT;
import static dev.gosched.internal.preempt.Simulation.ENDLESS;
import static dev.gosched.internal.preempt.Simulation.MS;
import static dev.gosched.internal.preempt.Simulation.SECOND;
import static dev.gosched.internal.preempt.Simulation.SLICE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.internal.preempt.Simulation.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** The policy's bounds under whole loads. All times are simulated, and the JDK's figures are those of first come, first served. */
@ParameterizedClass(name = "{0} Ps, freezing {1}")
@CsvSource({"2, true", "16, true", "64, true", "2, false", "16, false", "64, false"})
@Tag("once")
class SimulatedLoadsTest {
    private static final long LIGHT = MS / 10;
    private static final int DEFAULT_MAX_THREADS = 10_000;

    private final int procs;
    private final boolean freezes;
    private Simulation sim;

    SimulatedLoadsTest(int procs, boolean freezes) {
        this.procs = procs;
        this.freezes = freezes;
        restart(DEFAULT_MAX_THREADS);
    }

    @Test
    void aBurstFinishesAsOnTheJdkWhileLightWorkPassesIt() {
        // The length of a job in milliseconds, and how many there are for each P.
        for (int[] row : new int[][] {{5, 200}, {15, 100}, {50, 12}, {50, 80}, {300, 12}, {2000, 4}}) {
            restart(DEFAULT_MAX_THREADS);
            String load = row[1] + " x " + row[0] + " ms: ";
            long length = row[0] * MS;
            long total = row[1] * length;
            List<Run> burst = many(row[1] * procs, () -> sim.add(0, length));
            List<Run> light = lightArrivals(total);
            sim.runUntilEnded(burst, 2 * total);

            atMost(load + "total time", quantile(burst, Run::latency, 1), length > SECOND ? 1.2 * total : 1.1 * total);
            atMost(load + "mean completion", mean(burst, Run::latency), 1.3 * (total + length) / 2);
            atMost(load + "median light delay", quantile(light, Run::latency, 0.5), SLICE);
            atMost(load + "threads", sim.mostThreads, 3 * procs + row[0] / 50 + 2);
        }
    }

    @Test
    void aBurstInATightHeapFitsWhereItDoesOnTheJdk() {
        for (long length : new long[] {15 * MS, 50 * MS, 500 * MS}) {
            for (double room : new double[] {1.25, 2, 8}) {
                restart(DEFAULT_MAX_THREADS);
                String load = length / MS + " ms, room for " + room + " jobs for each P: ";
                long bytes = 32 << 20;
                sim.heapLimit = (long) (room * procs * bytes);
                List<Run> burst = many(10 * procs, () -> sim.add(0, length));
                burst.forEach(run -> run.bytes = bytes);
                lightArrivals(10 * length);
                sim.runUntilEnded(burst, 20 * length);

                atMost(load + "jobs in the heap", sim.mostLiveBytes / bytes, room * procs);
                atMost(load + "total time", quantile(burst, Run::latency, 1), 1.15 * 10 * length);
            }
        }
    }

    @Test
    void endlessHogsAllRunAndLightWorkPassesThem() {
        for (int count : new int[] {100, 1000}) {
            restart(DEFAULT_MAX_THREADS);
            String load = count + " hogs: ";
            List<Run> hogs = many(count, () -> sim.add(0, ENDLESS));
            long round = count * SLICE * 3 / procs;
            long firstWait = (freezes ? 400 : 800) * SLICE + round;
            sim.runFor(firstWait);
            atMost(load + "first wait", quantile(hogs, run -> run.begunAt, 1), firstWait);

            List<Run> light = lightArrivals(SECOND);
            long[] before = hogs.stream().mapToLong(run -> run.used).toArray();
            long start = sim.now;
            sim.runFor(Math.max(SECOND, 2 * round));
            long least = Long.MAX_VALUE;
            long sum = 0;
            for (int i = 0; i < count; i++) {
                least = Math.min(least, hogs.get(i).used - before[i]);
                sum += hogs.get(i).used - before[i];
            }
            atMost(load + "CPU time", 0.95 * procs * (sim.now - start), sum);
            atMost(load + "half of the mean share", sum / count / 2, least);
            // Without freezing, it is the operating system that divides the cores.
            if (freezes) atMost(load + "p99 light delay", quantile(light, Run::latency, 0.99), 4 * MS);
        }
    }

    @Test
    void atFullLoadHeavyRequestsLoseLittleAndDoNotPileUp() {
        for (long length : new long[] {30 * MS, 200 * MS}) {
            restart(DEFAULT_MAX_THREADS);
            String load = length / MS + " ms: ";
            int clients = 32 * procs;
            List<Run> runs = closedLoop(clients, () -> sim.add(0, sim.random.nextInt(100) == 0 ? length : 2 * LIGHT));
            sim.runFor(Math.max(2 * SECOND, 20 * SECOND / procs));
            List<Run> heavy = runs.stream().filter(run -> run.length == length).toList();
            List<Run> light = runs.stream().filter(run -> run.length < length).toList();

            long waitOnJdk = (clients - procs) * (length + 99 * 2 * LIGHT) / 100 / procs;
            atMost(load + "median heavy latency", quantile(heavy, Run::latency, 0.5), 3 * (waitOnJdk + length));
            atMost(load + "mean light latency", mean(light, Run::latency), 1.15 * waitOnJdk);
            atMost(load + "CPU time", 0.95 * procs * sim.now, mean(runs, run -> run.used) * runs.size());
            atMost(load + "jobs in progress", sim.mostInProgress, 5 * procs + 4);
        }
    }

    @Test
    void newJobsDoNotStarveTheBacklog() {
        for (long length : new long[] {5 * MS, 20 * MS, 50 * MS, 200 * MS}) {
            for (long pause : new long[] {0, 2 * MS}) {
                restart(DEFAULT_MAX_THREADS);
                List<Run> runs = closedLoop(10 * procs, () -> sim.add(pause, length));
                long waitOnJdk = 10 * length;
                sim.runFor(6 * waitOnJdk);
                String load = length / MS + " ms, with pauses of " + pause / MS + " ms: ";
                atMost(load + "longest wait", quantile(runs, Run::longestWait, 1), 3 * waitOnJdk);
                atMost(load + "threads", sim.mostThreads, 128 + 3 * procs);
            }
        }
    }

    @Test
    void aSleeperGoesOnWhenThereAreMoreHogsThanThreads() {
        int cap = 4 * procs + 24;
        restart(cap);
        List<Run> hogs = many(2 * cap, () -> sim.add(0, ENDLESS));
        List<Run> naps = closedLoop(procs, () -> woken(sim.add(MS, LIGHT)));
        sim.runFor((freezes ? 5 : 12) * SECOND);
        long settled = sim.now;
        List<Run> begun = hogs.stream().filter(run -> run.used > 0).toList();
        Run newcomer = sim.add(0, LIGHT);
        sim.runFor(SECOND);

        List<Run> lateNaps = naps.stream().filter(run -> run.endedAt > settled).toList();
        atMost("threads", sim.mostThreads, cap - 1);
        atMost("a sleeper's wait", quantile(lateNaps, Run::latency, 1), 5 * SLICE);
        atMost("a new goroutine's wait", newcomer.latency(), 5 * SLICE);
        atMost("a begun hog's wait", quantile(begun, Run::longestWait, 1), (freezes ? 400 : 800) * SLICE);
    }

    @Test
    void groupsShareByWeightHoweverManyGoroutinesEachHas() {
        for (int weight : new int[] {3, 100}) {
            for (long length : new long[] {MS / 2, 50 * MS, ENDLESS}) {
                if (!freezes && length > SLICE) continue; // a job that cannot be frozen cannot be held back
                for (boolean fewAreHeavier : new boolean[] {true, false}) {
                    restart(DEFAULT_MAX_THREADS);
                    Share lighter = sim.group(10, NO_LIMIT);
                    Share heavier = sim.group(10 * weight, NO_LIMIT);
                    keepBusy(fewAreHeavier ? heavier : lighter, 2 * procs, length);
                    keepBusy(fewAreHeavier ? lighter : heavier, 500, length);
                    sim.runFor(SECOND);
                    long lighterBefore = lighter.group.cpuTime();
                    long heavierBefore = heavier.group.cpuTime();
                    sim.runFor(Math.max(2 * SECOND, 20 * SECOND / procs));
                    double ratio = (double) (heavier.group.cpuTime() - heavierBefore)
                            / (lighter.group.cpuTime() - lighterBefore);
                    String load = "1:" + weight + ", runs of " + length + " ns, few are heavier: " + fewAreHeavier;
                    // At 1:100 the lighter group has only some tens of turns in all, so each one counts.
                    atMost(load + ": error in percent", 100 * Math.abs(ratio / weight - 1), weight == 3 ? 10 : 15);
                }
            }
        }
    }

    @Test
    void aLimitHoldsOverEachSecondBesideIdlePs() {
        for (double limit : new double[] {0.5, 0.4 * procs}) {
            for (long length : new long[] {MS / 2, 50 * MS, ENDLESS}) {
                if (!freezes && length > SLICE) continue;
                restart(DEFAULT_MAX_THREADS);
                Share limited = sim.group(100, limit);
                keepBusy(limited, 3 * procs, length);
                sim.runFor(SECOND);
                for (int second = 0; second < 2; second++) {
                    long before = limited.group.cpuTime();
                    sim.runFor(SECOND);
                    double cores = (double) (limited.group.cpuTime() - before) / SECOND;
                    atMost(
                            limit + " cores, runs of " + length + " ns: error in percent",
                            100 * Math.abs(cores / limit - 1),
                            10);
                }
            }
        }
    }

    private void restart(int maxThreads) {
        sim = new Simulation(procs, freezes, maxThreads);
    }

    private static void atMost(String what, Number value, Number bound) {
        assertThat(value.doubleValue()).as(what).isLessThanOrEqualTo(bound.doubleValue());
    }

    /** Light runs, new and woken, at random times. They want a hundredth of the CPU time. */
    private List<Run> lightArrivals(long duration) {
        return many((int) (duration * procs / LIGHT / 100), () -> {
            Run run = sim.add(sim.random.nextLong(duration), LIGHT);
            return sim.random.nextBoolean() ? woken(run) : run;
        });
    }

    private void keepBusy(Share share, int goroutines, long length) {
        closedLoop(goroutines, () -> {
            Run run = woken(sim.add(0, length));
            run.share = share;
            return run;
        });
    }

    /** Each client makes its next request when the last has ended. The list grows as they do. */
    private static List<Run> closedLoop(int clients, Supplier<Run> request) {
        List<Run> runs = new ArrayList<>();
        for (int i = 0; i < clients; i++) requestAgainAndAgain(request, runs);
        return runs;
    }

    private static void requestAgainAndAgain(Supplier<Run> request, List<Run> runs) {
        Run run = request.get();
        runs.add(run);
        run.atEnd = () -> requestAgainAndAgain(request, runs);
    }

    private static Run woken(Run run) {
        run.isWoken = true;
        return run;
    }

    private static List<Run> many(int count, Supplier<Run> run) {
        return Stream.generate(run).limit(count).toList();
    }

    private static long quantile(List<Run> runs, ToLongFunction<Run> measure, double part) {
        long[] sorted = runs.stream().mapToLong(measure).sorted().toArray();
        return sorted[(int) (part * (sorted.length - 1))];
    }

    private static double mean(List<Run> runs, ToLongFunction<Run> measure) {
        return runs.stream().mapToLong(measure).average().orElseThrow();
    }
}
