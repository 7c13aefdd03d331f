package dev.gosched.internal.sched;

import static dev.gosched.verify.Model.require;
import static dev.gosched.verify.Mutation.CHANNEL_TIMER_IS_SET_WITHOUT_LOCK;

import dev.gosched.Go;
import dev.gosched.Timer;
import dev.gosched.internal.queue.TimerHeap;
import dev.gosched.verify.Actor;
import dev.gosched.verify.Model;
import dev.gosched.verify.Seams;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** A setting of a timer either fires or is called off, and {@code stop} and {@code reset} say which. */
class TimerModelTest {
    private static final Duration TICK = Duration.ofNanos(1);
    private static final Duration TWO_TICKS = Duration.ofNanos(2);

    @Test
    void aReceiverGetsNoValueThatResetCalledOff() {
        Model.check(
                () -> {
                    var time = new Time();
                    Timer timer = Go.timer(TICK);
                    Instant[] received = new Instant[1];
                    Actor receiver =
                            Actor.start(() -> received[0] = timer.chan().receive());
                    Actor machine = Actor.start(() -> time.advanceTo(1));
                    boolean calledOff = timer.reset(TWO_TICKS);
                    machine.finish();
                    time.now = 3;
                    var _ = timer.chan().size(); // waits out a receiver that is arming the timer, under the lock
                    time.advanceTo(3);
                    receiver.finish();
                    require(calledOff == received[0].isAfter(Instant.EPOCH.plus(TICK)), "reset tells the truth");
                },
                CHANNEL_TIMER_IS_SET_WITHOUT_LOCK);
    }

    @Test
    void aValueIsReceivedUnlessStopSaysThatItWillNotBe() {
        Model.check(
                () -> {
                    var time = new Time();
                    Timer timer = Go.timer(TICK);
                    time.advanceTo(1);
                    boolean[] won = new boolean[2];
                    Actor.runAll(
                            () -> won[0] = timer.stop(),
                            () -> won[1] = timer.chan().tryReceive() != null);
                    require(won[0] != won[1], "stop tells the truth");
                },
                CHANNEL_TIMER_IS_SET_WITHOUT_LOCK);
    }

    /** A scheduler whose only P is held by the scenario, so that no M starts, and whose clock moves when told to. */
    private static final class Time implements Clock {
        private final Scheduler scheduler = new Scheduler(new Settings(1, 1, 1, 1, false, false, false), this);
        private final Processor p = scheduler.takeIdleProcessor();
        private volatile long now;

        @SuppressWarnings("StaticAssignmentInConstructor")
        Time() {
            Seams.scheduler = scheduler;
        }

        void advanceTo(long time) {
            now = time;
            for (TimerHeap.Entry due; (due = p.timers.pollDue(time)) != null; ) due.fire(time);
        }

        @Override
        public long now() {
            return now;
        }

        @Override
        public Instant instant() {
            return Instant.EPOCH.plusNanos(now);
        }
    }
}
