package dev.gosched;

import static dev.gosched.Go.go;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.internal.Assembly;
import dev.gosched.internal.jvm.threads.Carrier;
import dev.gosched.sync.Mutex;
import dev.gosched.testing.Await;
import dev.gosched.testing.ChildJvm;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each scenario meets a heap with no byte free, in a JVM of its own, and must then finish once the heap is freed. */
@Tag("slow")
class OutOfMemoryTest {
    // More than a P's ring holds, so that it must spill.
    private static final int CROWD = 300;
    private static final Duration DELAY = Duration.ofMillis(300);
    private static final long SHORTAGE_NANOS = 500_000_000;

    private static final AtomicInteger EXPECTED = new AtomicInteger();
    private static final AtomicInteger DONE = new AtomicInteger();

    @SuppressWarnings("UnusedVariable") // it is there to be reachable
    private static volatile Object ballast;

    @SuppressWarnings("UnusedVariable")
    private static volatile Object spare;

    private static volatile boolean rehearsal;
    private static volatile boolean ready;
    private static volatile long freeHeapAt = Long.MAX_VALUE;

    @ParameterizedTest
    @EnumSource
    void nothingIsLost(Scenario scenario) {
        var child = ChildJvm.of(OutOfMemoryTest.class)
                .flags("-Xmx10m", "-XX:+UseSerialGC", "-XX:-UseTLAB", "-XX:TieredStopAtLevel=1")
                .flags("-XX:MarkSweepDeadRatio=0", "-Dgosched.procs=1", "-Dgosched.slice=60s");
        assertThat(child.run(scenario.name()).succeeded()).isEqualTo("all accounted for");
    }

    /** Runs in a goroutine, says how many things must happen, and sets {@link #ready} for the shortage. */
    enum Scenario {
        A_GOROUTINE_FAILS(() -> {
            var mutex = new Mutex();
            Task<Object> task = Go.async(() -> {
                mutex.lock();
                try {
                    fillHeap();
                    throw new IllegalStateException();
                } finally {
                    mutex.unlock();
                }
            });
            EXPECTED.incrementAndGet();
            try {
                task.await();
            } catch (OutOfMemoryError | IllegalStateException expected) {
                if (mutex.tryLock()) DONE.incrementAndGet();
            }
        }),
        A_BUFFER_CANNOT_GROW(() -> {
            Chan<Boolean> chan = Chan.buffered(CROWD);
            Body send = () -> chan.send(true);
            send.run();
            EXPECTED.incrementAndGet();
            fillHeap();
            repeatUntilRefused(send);
            while (chan.tryReceive() != null) DONE.incrementAndGet();
        }),
        A_QUEUE_CANNOT_TAKE_A_SPAWN(() -> {
            Body count = DONE::incrementAndGet;
            Body spawn = () -> go(count);
            for (int i = 0; i < 257; i++) spawn.run(); // the ring and runnext
            EXPECTED.addAndGet(257);
            fillHeap();
            repeatUntilRefused(spawn);
            Go.yieldNow();
        }),
        A_QUEUE_CANNOT_TAKE_A_WAKE_UP(() -> {
            Chan<Boolean> start = Chan.unbuffered();
            var waiting = new AtomicInteger();
            for (int i = 0; i < CROWD; i++) {
                EXPECTED.incrementAndGet();
                go(() -> {
                    waiting.incrementAndGet();
                    start.receiveOrNull();
                    Go.yieldNow();
                    DONE.incrementAndGet();
                });
            }
            while (waiting.get() < CROWD) Go.yieldNow();
            fillHeap();
            start.close();
            Go.yieldNow();
        }),
        A_FUNCTION_TIMER_FIRES(() -> {
            Go.afterFunc(DELAY, DONE::incrementAndGet);
            EXPECTED.incrementAndGet();
            ready = true;
        }),
        A_CHANNEL_TIMER_FIRES(() -> {
            EXPECTED.incrementAndGet();
            go(() -> ready = true);
            Go.after(DELAY).receive();
            DONE.incrementAndGet();
        }),
        THE_JDK_CANNOT_SET_A_TIMEOUT(() -> {
            EXPECTED.incrementAndGet();
            Carrier.pin();
            LockSupport.parkNanos(1000); // links the park of a thread whose stack cannot be saved
            Carrier.unpin();
            for (int room = 0; room < 1200; room += 40) { // at some point, enough for the stack and no more
                spare = new byte[room];
                exhaustHeap();
                spare = null;
                freeHeapAt = System.nanoTime() + SHORTAGE_NANOS; // from JDK 26 on, the JDK's wake-up waits for memory
                LockSupport.parkNanos(1000);
                freeHeapAt = Long.MAX_VALUE;
                ballast = null;
            }
            DONE.incrementAndGet();
            ready = true;
        });

        @SuppressWarnings("ImmutableEnumChecker")
        private final Body body;

        Scenario(Body body) {
            this.body = body;
        }
    }

    public static void main(String[] args) {
        Thread main = Thread.currentThread();
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            // An observer's thread may be linking its code as the heap fills.
            boolean expected =
                    failure instanceof OutOfMemoryError || (failure instanceof LinkageError && !thread.isVirtual());
            if (expected && !thread.equals(main)) return;
            ballast = null;
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        Scenario scenario = Scenario.valueOf(args[0]);
        rehearsal = true; // the JVM needs memory to link code, the first time that it runs
        play(scenario);
        rehearsal = false;
        play(scenario);
        Await.until("the P is idle", () -> Assembly.shared().stats().idleProcs() == 1);
        System.out.println("all accounted for");
    }

    private static void play(Scenario scenario) {
        ready = false;
        go(scenario.body);
        while (!ready) {
            LockSupport.parkNanos(1_000_000);
            if (System.nanoTime() > freeHeapAt) ballast = null;
        }
        exhaustHeap();
        if (!rehearsal) LockSupport.parkNanos(SHORTAGE_NANOS);
        ballast = null;
        Await.until("all has happened", () -> Go.goroutineCount() == 0 && DONE.get() >= EXPECTED.get());
        if (DONE.get() != EXPECTED.get()) throw new AssertionError("something happened twice");
    }

    private static void fillHeap() {
        exhaustHeap();
        ready = true;
    }

    private static void exhaustHeap() {
        for (int length = 1 << 16; length > 0 && !rehearsal; ) {
            try {
                Object[] link = new Object[length];
                link[0] = ballast;
                ballast = link;
            } catch (OutOfMemoryError full) {
                length /= 16;
            }
        }
    }

    private static void repeatUntilRefused(Body operation) throws Throwable {
        try {
            for (int i = 1; i < CROWD; i++) {
                operation.run();
                EXPECTED.incrementAndGet();
            }
        } catch (OutOfMemoryError refused) {
            // It must have had no effect.
        }
    }
}
