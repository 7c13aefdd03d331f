package dev.gosched.group;

import static dev.gosched.group.Crew.Habit.SPIN;
import static dev.gosched.group.Crew.Habit.YIELD;
import static dev.gosched.testing.ThreadKind.GOROUTINE;
import static dev.gosched.testing.ThreadKind.PLATFORM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.CpuGroup;
import dev.gosched.Go;
import dev.gosched.group.Crew.Habit;
import dev.gosched.internal.group.Group;
import dev.gosched.internal.group.Groups;
import dev.gosched.internal.observe.steer.Steering;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.sync.Mutex;
import dev.gosched.testing.Await;
import dev.gosched.testing.ThreadKind;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Weights and limits on one P. The bounds are wide; SharesTest and the benchmarks have the exact figures. */
final class SharingChecks {
    private static final boolean FREEZES = !"detach".equals(System.getProperty("gosched.preempt"));
    private static final List<Habit> HABITS =
            Stream.of(Habit.values()).filter(habit -> FREEZES || habit != SPIN).toList();

    /** A group that has used a moment's CPU time under this limit does not run again during a test. */
    private static final double NEXT_TO_NOTHING = 1e-7;

    private SharingChecks() {}

    public static void twoGoroutinesGetTheirShareAgainst500() {
        for (Habit habit : HABITS) {
            try (var many = new Crew().weighing(100).start(500, habit);
                    var few = new Crew().weighing(300).start(2, habit)) {
                awaitRatioOfTurns(few, many, 2.4, 3.75);
            }
        }
    }

    public static void weightsChangeUnderLoad() {
        try (var one = new Crew().weighing(1).start(2, YIELD);
                var other = new Crew().weighing(100).start(50, HABITS.getFirst())) {
            awaitRatioOfTurns(other, one, 20, Double.POSITIVE_INFINITY);
            one.weighing(10_000);
            awaitRatioOfTurns(one, other, 20, Double.POSITIVE_INFINITY);
        }
    }

    public static void theLightestGroupGetsWhatIsLeftAndIsNotStarved() {
        try (var light = new Crew().weighing(1).start(2, HABITS.getFirst())) {
            light.awaitMoreTurns(500);
            try (var heavy = new Crew().weighing(10).start(2, HABITS.getFirst())) {
                heavy.awaitMoreTurns(200);
                light.awaitMoreTurns(20);
            }
        }
    }

    public static void aGroupThatOnlyNapsDoesNotKeepThePFromTheDefaultGroup() {
        var isDone = new AtomicBoolean();
        var napper = GOROUTINE.start(() -> Crew.newGroup().setWeight(10_000).run(() -> {
            while (!isDone.get()) Go.sleep(Duration.ofNanos(50_000));
        }));
        GOROUTINE
                .start(() -> {
                    for (int i = 0; i < 500; i++) {
                        Crew.work(1);
                        Go.yieldNow();
                    }
                })
                .join();
        isDone.set(true);
        napper.join();
    }

    public static void aLimitHoldsBesideAnIdleP() {
        for (Habit habit : HABITS) {
            long start = System.nanoTime();
            try (var crew = new Crew().limitedTo(0.25).start(20, habit)) {
                // A job overruns until the first freeze has been linked, and then repays that. With no limit it never
                // would.
                Await.until(habit + " has used 80 ms, in over twice that time", () -> {
                    var used = crew.group.cpuTime();
                    return used.toMillis() >= 80 && used.toNanos() < (System.nanoTime() - start) / 2;
                });
            }
        }
    }

    public static void aLimitIsSetAndLiftedUnderLoad() {
        for (Habit habit : HABITS) {
            try (var crew = new Crew().start(3, habit);
                    var other = new Crew().start(1, YIELD)) {
                crew.awaitMoreTurns(10);
                crew.limitedTo(NEXT_TO_NOTHING);
                Await.until("it stands still while the other runs", () -> {
                    long before = crew.turns();
                    other.awaitMoreTurns(300);
                    return crew.turns() == before;
                });
                crew.limitedTo(Double.POSITIVE_INFINITY).awaitMoreTurns(10);
            }
        }
    }

    public static void aGoroutineWaitsToEnterAGroupThatHasReachedItsLimit() {
        try (var crew = new Crew().limitedTo(NEXT_TO_NOTHING).start(1, YIELD);
                var other = new Crew().start(1, YIELD)) {
            awaitHeld(crew.group);
            var caller = GOROUTINE.call(() -> crew.group.call(() -> "entered"));
            other.awaitMoreTurns(200);
            assertThat(caller.isDone()).isFalse();
            crew.limitedTo(1);
            assertThat(caller.join()).isEqualTo("entered");
        }
    }

    public static void aGoroutineThatLeavesAGroupIsNoLongerHeldBack() {
        try (var crew = new Crew().start(1, YIELD)) {
            var visitor = GOROUTINE.start(() -> {
                crew.group.run(() -> Crew.work(300));
                crew.limitedTo(NEXT_TO_NOTHING);
                Crew.work(300);
                awaitHeld(crew.group);
                Go.yieldNow();
            });
            visitor.join();
        }
    }

    public static void aGoroutineThatIsMovedOutOfAGroupIsNoLongerHeldBack() {
        CpuGroup throttled = Crew.newGroup();
        var member = new CompletableFuture<Goroutine>();
        var visitor = GOROUTINE.start(() -> throttled.run(() -> {
            member.complete(Fiber.current().goroutine());
            while (member.join().group() != Groups.DEFAULT) Go.yieldNow();
        }));
        Goroutine g = member.join();
        throttled.setLimit(NEXT_TO_NOTHING);
        awaitHeld(throttled);
        Group account = g.group();
        long waited = account.waitTime();
        Await.until("it waits in its group's line", () -> account.waitTime() > waited);
        Steering.move(g, Groups.DEFAULT.name());
        visitor.join();
    }

    public static void aThrottledHolderOfAMonitorOrALockDoesNotStallAnotherGroup() {
        Object monitor = new Object();
        Consumer<Runnable> synchronizing = section -> {
            synchronized (monitor) {
                section.run();
            }
        };
        for (var guard : List.of(synchronizing, locking(new ReentrantLock()), locking(new Mutex()))) {
            passThrottledHolder(guard, GOROUTINE, () -> Crew.work(200));
            passThrottledHolder(guard, PLATFORM, () -> Go.sleep(Duration.ofMillis(1)));
        }
    }

    private static void passThrottledHolder(Consumer<Runnable> guard, ThreadKind waiter, Runnable rest) {
        CpuGroup throttled = Crew.newGroup();
        var holding = new CountDownLatch(1);
        var mayLeave = new AtomicBoolean();
        var holder = GOROUTINE.start(() -> throttled.run(() -> guard.accept(() -> {
            holding.countDown();
            while (!mayLeave.get()) rest.run();
            rest.run();
        })));
        Await.until("the lock is held", () -> holding.getCount() == 0);
        throttled.setLimit(NEXT_TO_NOTHING);
        awaitHeld(throttled);
        mayLeave.set(true);
        waiter.start(() -> guard.accept(() -> {})).join();
        throttled.setLimit(Double.POSITIVE_INFINITY);
        holder.join();
    }

    private static Consumer<Runnable> locking(Lock lock) {
        return section -> {
            lock.lock();
            try {
                section.run();
            } finally {
                lock.unlock();
            }
        };
    }

    private static void awaitHeld(CpuGroup group) {
        Await.until(group + " is held back", () -> Groups.named(group.name()).isHeld);
    }

    /** A busy machine can delay a preemption, and then the groups take a while to even out. A wrong ratio never does. */
    private static void awaitRatioOfTurns(Crew first, Crew second, double least, double most) {
        long firstBefore = first.turns();
        long secondBefore = second.turns();
        first.awaitMoreTurns(2_000);
        Await.until("the ratio of turns is from " + least + " to " + most, () -> {
            double ratio = (double) (first.turns() - firstBefore) / (double) (second.turns() - secondBefore);
            return ratio >= least && ratio <= most;
        });
    }
}
