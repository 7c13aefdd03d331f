package dev.gosched.group;

import static dev.gosched.testing.ThreadKind.GOROUTINE;
import static dev.gosched.testing.ThreadKind.PLATFORM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.CpuGroup;
import dev.gosched.Go;
import dev.gosched.GoException;
import dev.gosched.internal.group.Groups;
import dev.gosched.internal.sched.Caller;
import dev.gosched.testing.ThreadKind;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** Who is in which group, and what is refused. */
final class MembershipChecks {
    private MembershipChecks() {}

    static String current() {
        return Caller.group().name();
    }

    public static void aNameHasOneGroup() {
        CpuGroup group = CpuGroup.named("<b>\"é\n");
        assertThat(CpuGroup.named("<b>\"é\n")).isSameAs(group).isNotSameAs(CpuGroup.named("other"));
        assertThat(group.name()).isEqualTo("<b>\"é\n");
        assertThat(group.setWeight(1).setWeight(10_000).setLimit(0.5)).isSameAs(group);
        assertThat(group).hasToString("CpuGroup[<b>\"é\n, weight 10000, limit 0.5]");
        assertThat(CpuGroup.named("default")).hasToString("CpuGroup[default, weight 100]");
    }

    public static void badArgumentsAreRefusedAndChangeNothing() {
        for (String name : List.of("", " \t", "x".repeat(201))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> CpuGroup.named(name))
                    .withMessageContaining("name");
        }
        assertThatNullPointerException().isThrownBy(() -> CpuGroup.named(null)).withMessageContaining("name");
        CpuGroup group = CpuGroup.named("strict");
        for (int weight : List.of(0, -1, 10_001)) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> group.setWeight(weight))
                    .withMessageContainingAll("weight", "not " + weight);
        }
        for (double limit : List.of(0.0, -1.0, Double.NaN, Double.NEGATIVE_INFINITY)) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> group.setLimit(limit))
                    .withMessageContainingAll("limit", "not " + limit);
        }
        assertThatNullPointerException().isThrownBy(() -> group.run(null)).withMessageContaining("body");
        assertThatNullPointerException().isThrownBy(() -> group.call(null)).withMessageContaining("callable");
        assertThat(group).hasToString("CpuGroup[strict, weight 100]");
    }

    public static void callsNestOnEveryKindOfThread() {
        for (ThreadKind kind : ThreadKind.values()) {
            kind.start(() -> {
                        Thread caller = Thread.currentThread();
                        CpuGroup.named("outer").run(() -> {
                            assertThat(CpuGroup.named("inner").call(MembershipChecks::current))
                                    .isEqualTo("inner");
                            assertThat(CpuGroup.named("default").call(MembershipChecks::current))
                                    .isEqualTo("default");
                            Go.sleep(Duration.ofMillis(1));
                            assertThat(current()).isEqualTo("outer");
                            assertThat(Thread.currentThread()).isSameAs(caller);
                        });
                        assertThat(current()).isEqualTo("default");
                    })
                    .join();
        }
    }

    public static void aFailureLeavesTheGroup() {
        CpuGroup group = Crew.newGroup();
        var checked = new IOException();
        var unchecked = new IllegalStateException();
        for (ThreadKind kind : ThreadKind.values()) {
            kind.start(() -> {
                        assertThatThrownBy(() -> group.call(() -> {
                                    throw checked;
                                }))
                                .isInstanceOf(GoException.class)
                                .hasCause(checked);
                        assertThatThrownBy(() -> group.run(() -> {
                                    throw unchecked;
                                }))
                                .isSameAs(unchecked);
                        assertThat(current()).isEqualTo("default");
                    })
                    .join();
        }
    }

    public static void goroutinesBelongForLifeToTheGroupThatStartedThem() {
        for (ThreadKind kind : ThreadKind.values()) {
            assertInherits(kind, task -> Go.go(task::run));
            assertInherits(kind, task -> Go.go(() -> Go.async(Executors.callable(task))));
            assertInherits(kind, task -> Go.afterFunc(Duration.ofMillis(1), task::run));
        }
    }

    public static void soDoVirtualThreadsAndTheTasksOfTheirExecutors() {
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            assertInherits(GOROUTINE, Thread::startVirtualThread);
            assertInherits(GOROUTINE, executor::execute);
        }
    }

    public static void aPlatformThreadInheritsNoGroup() {
        assertThat(Crew.newGroup()
                        .call(() -> PLATFORM.call(MembershipChecks::current).join()))
                .isEqualTo("default");
    }

    /** It comes last by its name, since no group can be made after it. */
    public static void whenThereAre65536GroupsNoMoreAreMade() {
        for (int i = Groups.all().size(); i < 65_536; i++) CpuGroup.named("filler-" + i);
        assertThatIllegalStateException()
                .isThrownBy(() -> CpuGroup.named("one more"))
                .withMessageContaining("65536");
        assertThat(GOROUTINE
                        .call(() -> CpuGroup.named("filler-65535").call(MembershipChecks::current))
                        .join())
                .isEqualTo("filler-65535");
    }

    /** The task looks only after its starter has left the group. */
    private static void assertInherits(ThreadKind kind, Consumer<Runnable> starter) {
        CpuGroup group = Crew.newGroup();
        var left = new CompletableFuture<Boolean>();
        var seen = new CompletableFuture<String>();
        kind.start(() -> group.run(() -> starter.accept(() -> {
                    left.join();
                    seen.complete(current());
                })))
                .join();
        left.complete(true);
        assertThat(seen.join()).as(kind.name()).isEqualTo(group.name());
    }
}
