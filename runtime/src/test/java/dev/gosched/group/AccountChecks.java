package dev.gosched.group;

import static dev.gosched.testing.ThreadKind.ADOPTED;
import static dev.gosched.testing.ThreadKind.GOROUTINE;
import static dev.gosched.testing.ThreadKind.PLATFORM;
import static dev.gosched.testing.ThreadKind.VIRTUAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gosched.CpuGroup;
import dev.gosched.Go;
import dev.gosched.group.Crew.Habit;
import dev.gosched.internal.Assembly;
import dev.gosched.internal.group.Group;
import dev.gosched.internal.group.Groups;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.ThreadKind;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;

/** CPU times, each compared with another CPU time, so that a busy machine makes no difference. */
final class AccountChecks {
    private AccountChecks() {}

    public static void aGroupIsChargedWhatItsCallerUsedInsideIt() {
        for (ThreadKind kind : List.of(GOROUTINE, ADOPTED, PLATFORM)) {
            CpuGroup outer = Crew.newGroup();
            CpuGroup inner = Crew.newGroup();
            var used = new long[2];
            Callable<Long> work = () -> timeOf(300);
            kind.start(() -> {
                        // The first sleep loads classes, and the group would be charged for that.
                        Go.sleep(Duration.ofMillis(1));
                        timeOf(200);
                        outer.run(() -> {
                            used[0] = timeOf(150);
                            used[1] = inner.call(work);
                            Go.sleep(Duration.ofMillis(20));
                            used[0] += timeOf(150);
                        });
                        timeOf(100);
                    })
                    .join();
            assertThat(outer.cpuTime().toNanos()).as(kind.name()).isCloseTo(used[0], withinPercentage(20));
            assertThat(inner.cpuTime().toNanos()).as(kind.name()).isCloseTo(used[1], withinPercentage(20));
        }
    }

    public static void aGoroutinesTimeLeavesOutThatOfOthersOnItsM() {
        try (var _ = new Crew().start(20, Habit.YIELD)) {
            CpuGroup own = Crew.newGroup();
            long used = GOROUTINE
                    .call(() -> own.call(() -> {
                        Duration before = Go.cpuTime();
                        for (int i = 0; i < 50; i++) {
                            Crew.work(5);
                            Go.yieldNow();
                        }
                        return Go.cpuTime().minus(before).toNanos();
                    }))
                    .join();
            assertThat(used).isCloseTo(own.cpuTime().toNanos(), withinPercentage(20));
        }
    }

    public static void aGoroutinesTimeCoversWhatItUsedBeforeItFirstAsked() {
        CpuGroup own = Crew.newGroup();
        Callable<Duration> work = () -> {
            Crew.work(800);
            return Go.cpuTime();
        };
        Duration used = GOROUTINE.call(() -> own.call(work)).join(); // leaving the group settles its account
        assertThat(used.toNanos()).isCloseTo(own.cpuTime().toNanos(), withinPercentage(30));
    }

    public static void aVirtualThreadOfTheJdksSchedulerHasNoTime() {
        VIRTUAL.start(() -> assertThatIllegalStateException()
                        .isThrownBy(Go::cpuTime)
                        .withMessageContaining("JDK's scheduler"))
                .join();
    }

    public static void theGroupsTimesSumToWhatTheMsUsed() {
        long usedBefore = usedByMs();
        long chargedBefore = charged();
        try (var spinning = new Crew().start(3, Habit.SPIN);
                var yielding = new Crew().start(30, Habit.YIELD);
                var blocking = new Crew().start(30, Habit.BLOCK)) {
            List.of(spinning, yielding, blocking).forEach(crew -> crew.awaitMoreTurns(500));
        }
        var brief = new WaitGroup();
        for (int i = 0; i < 100; i++) {
            CpuGroup group = Crew.newGroup();
            brief.go(() -> group.run(() -> {
                for (int turn = 0; turn < 2_000; turn++) Go.yieldNow();
            }));
        }
        brief.await();
        assertThat(charged() - chargedBefore).isCloseTo(usedByMs() - usedBefore, withinPercentage(5));
    }

    private static long timeOf(int turns) {
        Duration before = Go.cpuTime();
        Crew.work(turns);
        return Go.cpuTime().minus(before).toNanos();
    }

    private static long charged() {
        return Groups.all().stream().mapToLong(Group::cpuTime).sum();
    }

    private static long usedByMs() {
        return Assembly.shared().machines().stream()
                .mapToLong(m -> ManagementFactory.getThreadMXBean().getThreadCpuTime(m.threadId()))
                .sum();
    }
}
