package dev.gosched.internal.observe.trace;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.GsonBuilder;
import com.google.gson.Strictness;
import dev.gosched.Body;
import dev.gosched.Chan;
import dev.gosched.Go;
import dev.gosched.internal.Assembly;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Traces whole programs, and reads the JSON as Perfetto would. */
class TracingTest {
    private static final String HOSTILE = "</script>\"},{\\ \n\u2028\u0000 é 😀 <!-- {data} -->";

    @TempDir
    Path dir;

    record Entry(
            String ph, String name, int pid, int tid, double ts, double dur, String cat, Map<String, Object> args) {}

    record Trace(Map<String, Long> otherData, List<Entry> traceEvents) {
        Stream<Entry> of(String phase) {
            return traceEvents.stream().filter(entry -> entry.ph.equals(phase));
        }

        Stream<Entry> stays() {
            return of("X").filter(entry -> entry.cat == null);
        }

        void assertThatNothingIsInTwoPlaces() {
            assertThatNoneOverlap(stays().collect(groupingBy(Entry::tid)));
            assertThatNoneOverlap(stays().filter(stay -> stay.pid == 1).collect(groupingBy(Entry::name)));
            assertThat(of("C")).allMatch(counter -> (double) counter.args.get("depth") >= 0);
        }

        private static void assertThatNoneOverlap(Map<?, List<Entry>> groups) {
            for (List<Entry> stays : groups.values()) {
                stays.sort(Comparator.comparingDouble(Entry::ts).thenComparingDouble(Entry::dur));
                for (int i = 1; i < stays.size(); i++) {
                    assertThat(stays.get(i).ts).isGreaterThan(stays.get(i - 1).ts + stays.get(i - 1).dur - 1e-4);
                }
            }
        }
    }

    @Test
    void everyGoroutineOfABusyProgramRunsAndEndsAndEveryQueueDrains() throws IOException {
        Trace trace = trace(Busy.class, "-Dgosched.procs=4");

        assertThat(trace.otherData).containsEntry("dropped", 0L);
        trace.assertThatNothingIsInTwoPlaces();
        assertThat(trace.stays()
                        .filter(stay -> stay.pid == 2
                                && stay.name.endsWith("$Worker")
                                && stay.args.get("then").equals("ended")))
                .hasSize(Busy.WORKERS);
        var lastDepths = new HashMap<String, Object>();
        trace.of("C").forEach(counter -> lastDepths.put(counter.name, counter.args.get("depth")));
        assertThat(lastDepths.values()).containsOnly(0.0);
        assertThat(trace.of("X").map(Entry::name)).contains("wake");
        assertThat(trace.stays().map(stay -> stay.args.get("then"))).contains("chan send", "yielded");
    }

    @Test
    void aTraceThatDroppedEventsSaysSoAndStillMakesSense() throws IOException {
        var result = run(Busy.class, "-Dgosched.procs=4", "-Dgosched.trace.events=2000");
        Trace trace = read();

        assertThat(result.err()).hasLineCount(1).contains("dropped");
        assertThat(trace.otherData.get("dropped")).isPositive();
        assertThat(trace.of("i").map(Entry::name)).anyMatch(name -> name.contains("dropped"));
        assertThat(trace.stays().map(Entry::name)).anyMatch(name -> name.endsWith("$Worker"));
        trace.assertThatNothingIsInTwoPlaces();
    }

    @Test
    void handOffsPreemptionsAndNamesShowEvenIfTheProgramExitsMidway() throws IOException {
        Trace trace = trace(Stubborn.class, "-Dgosched.procs=1");

        trace.assertThatNothingIsInTwoPlaces();
        assertThat(trace.of("X").map(Entry::name))
                .contains("hand-off")
                .anyMatch(name -> name.matches("blocked: G\\d+ blocker"))
                .anyMatch(name -> name.matches("preempted: G\\d+ hog"))
                .anyMatch(name -> name.endsWith(" " + HOSTILE));
    }

    @ParameterizedTest
    @CsvSource({"out.txt, must be a .html or .json file", "missing/out.html, cannot be written"})
    void aBadPathStopsTheSchedulerFromStarting(String path, String message) {
        var result = ChildJvm.of(Busy.class)
                .flags("-Dgosched.trace=" + dir.resolve(path))
                .run();

        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains(message, path);
    }

    @Test
    void noneOfItLoadsUnlessAskedFor() {
        assertThat(ChildJvm.of(Busy.class)
                        .flags("-verbose:class")
                        .run()
                        .succeeded()
                        .lines()
                        .filter(line -> line.contains(".observe.") && !line.contains("TracingTest")))
                .anyMatch(line -> line.contains(".Observers "))
                .noneMatch(line -> line.contains(".observe.trace."));
    }

    private Trace trace(Class<?> program, String... flags) throws IOException {
        assertThat(run(program, flags).err()).doesNotContain("gosched:");
        return read();
    }

    private ChildJvm.Result run(Class<?> program, String... flags) {
        var result = ChildJvm.of(program)
                .flags(flags)
                .flags("-Dgosched.trace=" + dir.resolve("out.JSON"))
                .run();
        result.succeeded();
        return result;
    }

    private Trace read() throws IOException {
        var gson = new GsonBuilder().setStrictness(Strictness.STRICT).create();
        return gson.fromJson(Files.readString(dir.resolve("out.JSON")), Trace.class);
    }

    static final class Busy {
        static final int WORKERS = 2_000;

        record Worker(Chan<Integer> results) implements Body {
            @Override
            public void run() {
                Go.yieldNow();
                results.send(1);
            }
        }

        public static void main(String[] args) {
            Go.propagate(body -> () -> body.run()); // hides every body in one class
            Go.go(() -> {
                Chan<Integer> results = Chan.unbuffered();
                var group = new WaitGroup();
                for (int i = 0; i < WORKERS; i++) group.go(new Worker(results));
                for (int i = 0; i < WORKERS; i++) results.receive();
            });
            while (Go.goroutineCount() > 0) Thread.onSpinWait();
        }
    }

    /** On one P, it gets to its exit only after a hand-off and a preemption. */
    static final class Stubborn {
        public static void main(String[] args) {
            var spinning = new AtomicBoolean();
            Go.run(() -> {
                Thread.currentThread().setName("blocker");
                Go.blocking(() -> {});
                Go.async(() -> {
                            Thread.currentThread().setName(HOSTILE);
                            return 0;
                        })
                        .await();
                Go.go(() -> {
                    Thread.currentThread().setName("hog");
                    spinning.set(true);
                    while (true) Thread.onSpinWait();
                });
                // The hog may first lose its P for being blocked, while it loads a class.
                while (!spinning.get() || Assembly.shared().stats().preempted() == 0) Go.sleep(Duration.ofMillis(1));
                System.exit(0);
            });
        }
    }
}
