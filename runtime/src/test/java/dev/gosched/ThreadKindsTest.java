package dev.gosched;

import static dev.gosched.Go.after;
import static dev.gosched.Go.async;
import static dev.gosched.Go.select;
import static dev.gosched.Go.sleep;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.internal.sched.Machine;
import dev.gosched.sync.Mutex;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.ThreadKind;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every primitive works between any two kinds of thread. */
class ThreadKindsTest {
    private static final String PAIRS = "dev.gosched.testing.ThreadKind#pairs";

    @ParameterizedTest
    @MethodSource(PAIRS)
    void channelsAndSelectCarryValuesBothWays(ThreadKind asker, ThreadKind answerer) {
        Chan<Integer> questions = Chan.unbuffered();
        Chan<Integer> answers = Chan.buffered(1);
        Chan<Integer> idle = Chan.unbuffered();
        var answering = answerer.start(() -> questions.forEach(question -> answers.send(-question)))
                .parked();
        asker.start(() -> {
                    Receive<Integer> answer = answers.onReceive();
                    for (int i = 0; i < 100; i++) {
                        if (i % 2 == 0) questions.send(i);
                        else select(idle.onReceive(), questions.onSend(i));
                        assertThat(select(idle.onReceive(), answer)).isOne();
                        assertThat(answer.value()).isEqualTo(-i);
                    }
                    questions.close();
                })
                .join();
        answering.join();
    }

    @ParameterizedTest
    @MethodSource(PAIRS)
    void aWaitGroupReleasesItsWaiter(ThreadKind waiter, ThreadKind worker) {
        var group = new WaitGroup();
        group.add(1);
        var waiting = waiter.start(group::await).parked();
        worker.start(group::done).join();
        waiting.join();
    }

    @ParameterizedTest
    @MethodSource(PAIRS)
    void aMutexPassesToItsWaiter(ThreadKind waiter, ThreadKind unlocker) {
        var mutex = new Mutex();
        mutex.lock();
        var waiting = waiter.start(mutex::lock).parked();
        unlocker.start(mutex::unlock).join();
        waiting.join();
        assertThat(mutex.tryLock()).isFalse();
    }

    @ParameterizedTest
    @MethodSource(PAIRS)
    void aTaskGivesItsResultToAnotherThread(ThreadKind starter, ThreadKind reader) {
        Chan<String> result = Chan.unbuffered();
        Task<String> task = starter.call(() -> async(result::receive)).join();
        var reading = reader.call(task::await).parked();
        result.send("done");
        assertThat(reading.join()).isEqualTo("done");
    }

    @ParameterizedTest
    @EnumSource
    void anyThreadCanRunAMainGoroutine(ThreadKind kind) {
        var ran = new AtomicBoolean();
        kind.start(() -> Go.run(() -> ran.set(Machine.current() != null))).join();
        assertThat(ran).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void sleepAndAfterAreNeverEarly(ThreadKind kind) {
        Duration delay = Duration.ofMillis(3);
        List<Runnable> waits = List.of(
                () -> sleep(delay),
                () -> after(delay).receive(),
                () -> select(after(delay).onReceive()));
        kind.start(() -> {
                    for (Runnable wait : waits) {
                        LockSupport.unpark(Thread.currentThread());
                        long start = System.nanoTime();
                        wait.run();
                        assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(delay.toNanos());
                    }
                })
                .join();
    }
}
