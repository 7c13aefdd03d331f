package dev.gosched.testkit;

import static dev.gosched.Go.after;
import static dev.gosched.Go.afterFunc;
import static dev.gosched.Go.go;
import static dev.gosched.Go.select;
import static dev.gosched.Go.sleep;
import static dev.gosched.Go.yieldNow;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.Chan;
import dev.gosched.Context;
import dev.gosched.Go;
import dev.gosched.sync.ErrGroup;
import dev.gosched.sync.Mutex;
import dev.gosched.sync.Once;
import dev.gosched.sync.RWMutex;
import dev.gosched.sync.SingleFlight;
import dev.gosched.sync.WaitGroup;
import dev.gosched.sync.WeightedSemaphore;
import dev.gosched.testkit.jdk.JdkBug;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@SuppressWarnings({"LockNotBeforeTry", "WaitNotInLoop"})
class InterleavingTest {
    @Test
    void aSeedAlwaysGivesOneHistoryAndOtherSeedsGiveOthers() {
        Set<String> histories = ConcurrentHashMap.newKeySet();
        // From JDK 26, two simulations that link one class at once can block each other, which counts as a switch.
        for (int seed = 1; seed <= 20; seed++) Simulation.ofSeed(seed).run(() -> historyOfEveryPrimitive());
        IntStream.rangeClosed(1, 20).parallel().forEach(seed -> {
            Set<String> repeats = new HashSet<>();
            for (int i = 0; i < 5; i++) Simulation.ofSeed(seed).run(() -> repeats.add(historyOfEveryPrimitive()));
            assertThat(repeats).hasSize(1);
            histories.addAll(repeats);
        });
        assertThat(histories).hasSizeGreaterThan(15);
    }

    @Test
    void everyOrderOfThreeSendsOccurs() {
        assertThat(outcomes(() -> {
                    Chan<String> letters = Chan.buffered(3);
                    for (String letter : List.of("a", "b", "c")) go(() -> letters.send(letter));
                    return letters.receive() + letters.receive() + letters.receive();
                }))
                .containsExactlyInAnyOrder("abc", "acb", "bac", "bca", "cab", "cba");
    }

    @Test
    void simultaneousTimersFireInEitherOrder() {
        assertThat(outcomes(() -> select(
                        after(ofSeconds(1)).onReceive(), after(ofSeconds(1)).onReceive())))
                .containsExactlyInAnyOrder(0, 1);
        assertThat(outcomes(() -> {
                    Chan<String> fired = Chan.buffered(2);
                    afterFunc(ofSeconds(1), () -> fired.send("a"));
                    afterFunc(ofSeconds(1), () -> fired.send("b"));
                    return fired.receive();
                }))
                .containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void aChildMayRunBeforeItsParentsNextLine() {
        assertThat(outcomes(() -> {
                    var ran = new AtomicBoolean();
                    go(() -> ran.set(true));
                    return ran.get();
                }))
                .containsExactlyInAnyOrder(true, false);
    }

    @Test
    void aWokenGoroutineMayRunBeforeItsWakersNextLine() {
        assertThat(outcomes(() -> {
                    Chan<String> wakeUp = Chan.unbuffered();
                    var ran = new AtomicBoolean();
                    go(() -> ran.set(wakeUp.receiveOrNull() == null));
                    Simulation.awaitIdle();
                    wakeUp.close();
                    return ran.get();
                }))
                .containsExactlyInAnyOrder(true, false);
    }

    @Test
    void anEmptyCriticalSectionCanBeSeen() {
        assertThat(outcomes(() -> triesWhileAnotherLocks(new Mutex()))).containsExactlyInAnyOrder(true, false);
        assertThat(outcomes(() -> triesWhileAnotherLocks(new RWMutex().writeLock())))
                .containsExactlyInAnyOrder(true, false);
    }

    @Test
    void pollingStarvesNobody() {
        Simulation.ofSeeds(100).run(() -> {
            var flag = new AtomicBoolean();
            var context = Context.background().withCancel();
            go(() -> {
                while (!flag.get()) yieldNow();
                context.cancel();
            });
            go(() -> flag.set(true));
            while (!context.isDone()) Thread.onSpinWait();
        });
    }

    @Test
    void plainFieldsCanBeLeftOut() {
        Simulation.ofSeeds(100).withPlainFields(false).run(() -> JdkBug.PLAIN_INCREMENT.run(false));
    }

    @Test
    void theSeedChoosesWhichWaiterIsNotified() {
        assertThat(outcomes(() -> {
                    var monitor = new Object();
                    Chan<String> woken = Chan.buffered(2);
                    for (String name : List.of("first", "second")) {
                        go(() -> {
                            synchronized (monitor) {
                                monitor.wait(1000);
                                woken.send(name);
                            }
                        });
                        Simulation.awaitIdle();
                    }
                    synchronized (monitor) {
                        monitor.notify();
                    }
                    return woken.receive() + " " + woken.receive();
                }))
                .containsExactlyInAnyOrder("first second", "second first");
    }

    @Test
    void theSeedDecidesRandomNumbers() {
        List<Supplier<Object>> sources = List.of(
                () -> Simulation.random().nextLong(),
                () -> ThreadLocalRandom.current().nextLong(),
                () -> new Random().nextLong(),
                Math::random);
        for (Supplier<Object> source : sources) {
            Set<Object> drawn = new HashSet<>();
            for (int i = 0; i < 3; i++) Simulation.ofSeeds(5).run(() -> drawn.add(source.get()));
            assertThat(drawn).hasSize(5);
        }
    }

    @Test
    void twentyThousandGoroutinesFit() {
        Simulation.ofSeed(1).withTimeout(ofSeconds(50)).run(() -> {
            var woken = new AtomicInteger();
            for (int i = 0; i < 20_000; i++) {
                go(() -> {
                    sleep(ofSeconds(1));
                    woken.incrementAndGet();
                });
            }
            sleep(ofSeconds(2));
            assertThat(woken).hasValue(20_000);
        });
    }

    private static boolean triesWhileAnotherLocks(Lock lock) {
        go(() -> {
            lock.lock();
            lock.unlock();
        });
        boolean locked = lock.tryLock();
        if (locked) lock.unlock();
        return locked;
    }

    private static <T> Set<T> outcomes(Callable<T> program) {
        Set<T> seen = new HashSet<>();
        Simulation.ofSeeds(200).run(() -> seen.add(program.call()));
        return seen;
    }

    private static String historyOfEveryPrimitive() {
        var history = new StringBuilder();
        var monitor = new Object();
        List<Lock> locks = List.of(new Mutex(), new RWMutex().writeLock(), new ReentrantLock());
        var permits = new WeightedSemaphore(2);
        var once = new Once();
        var flight = new SingleFlight<String, Character>();
        Chan<Character> left = Chan.buffered(3);
        Chan<Character> right = Chan.buffered(3);
        var sleepers = new WaitGroup();
        Go.run(() -> {
            try (var group = new ErrGroup()) {
                for (char name : "abc".toCharArray()) {
                    group.go(() -> {
                        once.run(() -> history.append(name));
                        for (Lock lock : locks) {
                            lock.lock();
                            yieldNow();
                            history.append(name);
                            lock.unlock();
                        }
                        synchronized (monitor) {
                            yieldNow();
                            history.append(name);
                        }
                        permits.acquire(1);
                        Thread.sleep(5);
                        permits.release(1);
                        char leader = flight.call("key", () -> name).value();
                        int side = select(left.onSend(name), right.onSend(name));
                        history.append(leader).append(side);
                        sleepers.go(() -> {
                            select(group.context().onDone());
                            history.append(name);
                        });
                    });
                }
                group.await();
            }
            sleepers.await();
        });
        return history.toString();
    }
}
