package dev.gosched;

import static dev.gosched.Go.after;
import static dev.gosched.Go.async;
import static dev.gosched.Go.go;
import static dev.gosched.Go.goDetached;
import static dev.gosched.Go.select;
import static dev.gosched.Go.sleep;
import static dev.gosched.Go.yieldNow;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.ChildJvm;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What shows only in a JVM of its own. */
class ProcessTest {
    @Test
    void goroutinesDoNotKeepTheJvmAliveAndAnUnreadFailureIsReportedAtExit() {
        ChildJvm.Result result = ChildJvm.of(Exit.class).run();
        assertThat(result.succeeded()).isEqualTo("main returns");
        assertThat(result.err()).containsOnlyOnce("nobody read this").doesNotContain("somebody read this", "WARNING");
    }

    static final class Exit {
        static final List<Task<?>> REACHABLE = new ArrayList<>();

        public static void main(String[] args) {
            go(() -> select());
            go(() -> sleep(Duration.ofHours(1)));
            go(() -> {
                while (true) yieldNow();
            });
            for (String message : List.of("nobody read this", "somebody read this")) {
                Task<?> task = async(() -> {
                    throw new IllegalStateException(message);
                });
                select(task.onDone());
                REACHABLE.add(task);
            }
            REACHABLE.getLast().toFuture().cancel(false);
            System.out.println("main returns");
        }
    }

    @Test
    void propagationCarriesContextFromTheSpawnerIntoEveryKindOfGoroutine() {
        assertThat(ChildJvm.of(Propagation.class).run().succeeded()).isEqualTo("[run, go, detached, async, group]");
    }

    static final class Propagation {
        private static final ThreadLocal<String> CONTEXT = new ThreadLocal<>();

        public static void main(String[] args) {
            Go.propagate(body -> {
                String context = CONTEXT.get();
                return () -> {
                    CONTEXT.set(context);
                    body.run();
                };
            });
            Chan<String> seen = Chan.buffered(1);
            Body report = () -> seen.send(CONTEXT.get());
            var all = new ArrayList<String>();
            for (String way : List.of("run", "go", "detached", "async", "group")) {
                CONTEXT.set(way);
                switch (way) {
                    case "run" -> Go.run(report);
                    case "go" -> go(report);
                    case "detached" -> goDetached(report);
                    case "async" -> seen.send(async(CONTEXT::get).await());
                    default -> new WaitGroup().go(report);
                }
                all.add(seen.receive());
            }
            System.out.println(all);
        }
    }

    /** softwaremill/jox#48, hashicorp/vault#14814. */
    @Test
    void abandonedWaitsLeaveTheHeapFlat() {
        String growth = ChildJvm.of(Churn.class)
                .flags("-Xmx64m", "-Dgosched.procs=1", "-XX:-StackTraceInThrowable")
                .run()
                .succeeded();
        assertThat(growth.lines().map(Long::parseLong))
                .hasSize(3)
                .allSatisfy(bytes -> assertThat(bytes).isLessThan(2_000_000));
    }

    /** Prints by how many bytes each loop grew the heap. A leak of one small object a round would be 4.8 MB or more. */
    static final class Churn {
        private static final Chan<Integer> IDLE = Chan.unbuffered();

        public static void main(String[] args) {
            Chan<Integer> busy = Chan.unbuffered();
            Go.run(() -> {
                go(() -> Stream.generate(() -> 1).forEach(busy::send));
                measure(1_000_000, () -> {
                    Thread.currentThread().interrupt();
                    try {
                        IDLE.send(1);
                    } catch (CancellationException expected) {
                        Thread.interrupted();
                    }
                });
                measure(300_000, () -> select(busy.onReceive(), IDLE.onReceive()));
                measure(
                        300_000,
                        () -> select(
                                busy.onReceive(), after(Duration.ofHours(1)).onReceive()));
            });
        }

        private static void measure(int rounds, Runnable round) {
            long before = liveBytes();
            for (int i = 0; i < rounds; i++) round.run();
            System.out.println(liveBytes() - before);
        }

        private static long liveBytes() {
            System.gc();
            return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        }
    }
}
