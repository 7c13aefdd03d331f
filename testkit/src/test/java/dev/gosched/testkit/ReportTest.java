package dev.gosched.testkit;

import static dev.gosched.Go.go;
import static dev.gosched.Go.sleep;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.sync.Mutex;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;

@SuppressWarnings("LockNotBeforeTry")
class ReportTest {
    private static final Object FIRST = new Object();
    private static final Object SECOND = new Object();

    @Test
    void theExceptionComesFirstAndThenTheStepsThatLedToIt() {
        SimulationFailure failure = Failures.of(() -> {
            sleep(ofMillis(1500));
            throw new IllegalStateException("count " + new AtomicInteger().incrementAndGet());
        });
        assertThat(failure.getMessage()).matches("""
                seed 1: java.lang.IllegalStateException: count 1
                \tat dev.gosched.testkit.ReportTest.lambda\\S+\\(ReportTest.java:\\d+\\)

                Last steps:
                (?s:.*) 0 s  goroutine 1  blocks in Go.sleep +ReportTest.java:\\d+
                  1.5 s  goroutine 1  wakes
                  1.5 s  goroutine 1  AtomicInteger.incrementAndGet  ReportTest.java:\\d+

                To replay it: -Dgosched.seed=1""");
    }

    @Test
    void aCycleMayMixEveryKindOfLock() {
        SimulationFailure failure = Failures.of(() -> {
            var mutex = new Mutex();
            var lock = new ReentrantLock();
            mutex.lock();
            go(() -> {
                synchronized (FIRST) {
                    sleep(ofSeconds(1));
                    mutex.lock();
                }
            });
            new Thread(() -> {
                        lock.lock();
                        sleep(ofSeconds(1));
                        synchronized (FIRST) {
                            lock.unlock();
                        }
                    })
                    .start();
            sleep(ofSeconds(1));
            lock.lock();
        });
        assertThat(failure.getMessage().replaceAll(" at ReportTest.java:\\d+", " here"))
                .contains("""
                Lock cycle:
                  goroutine 1 waits here for a ReentrantLock, held by goroutine 3
                  goroutine 3 waits here for the monitor of a java.lang.Object, held by goroutine 2
                  goroutine 2 waits here for a Mutex, held by goroutine 1
                """);
    }

    @Test
    void aDeadlockOnStaticMonitorsReleasesThem() {
        SimulationFailure failure = Failures.of(() -> {
            go(() -> enterBoth(FIRST, SECOND));
            enterBoth(SECOND, FIRST);
        });
        assertThat(failure).hasMessageContainingAll("Lock cycle", "To replay it");
        Simulation.ofSeed(1).run(() -> enterBoth(FIRST, SECOND));
    }

    @Test
    void aSeedThatDoesNotReplayIsNotSaidTo() {
        var runs = new AtomicInteger();
        SimulationFailure failure = Failures.of(
                Simulation.ofSeeds(5), () -> assertThat(runs.incrementAndGet()).isNotEqualTo(3));
        assertThat(failure)
                .hasMessageContainingAll("seed 3", "does not replay: a second run passed")
                .hasMessageNotContaining("To replay it");
    }

    private static void enterBoth(Object outer, Object inner) {
        synchronized (outer) {
            sleep(ofSeconds(1));
            synchronized (inner) {
                sleep(ofSeconds(1));
            }
        }
    }
}
