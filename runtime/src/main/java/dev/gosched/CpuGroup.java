package dev.gosched;

import dev.gosched.internal.Assembly;
import dev.gosched.internal.group.Group;
import dev.gosched.internal.group.Groups;
import dev.gosched.internal.jvm.Management;
import dev.gosched.internal.jvm.StackRoom;
import dev.gosched.internal.sched.Caller;
import dev.gosched.internal.sched.Fiber;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Goroutines and virtual threads that share a part of the CPU, however many they are. Whatever has entered no group is in the
 * one named {@code default}.
 *
 * {@snippet :
 * var reports = CpuGroup.named("reports").setWeight(10).setLimit(0.5);
 * reports.run(() -> render(request));
 * Duration spent = reports.cpuTime();
 * }
 *
 * <p>Weights and limits hold for the threads that gosched schedules. Where goroutines cannot be frozen, they hold for code
 * that blocks, yields or uses channels. A platform thread in a group is charged for, but not held back.
 */
public final class CpuGroup {
    private static final ConcurrentHashMap<Group, CpuGroup> ALL = new ConcurrentHashMap<>();

    private final Group group;

    private CpuGroup(Group group) {
        this.group = group;
    }

    /**
     * The one group of that name. It lasts as long as the process.
     *
     * @throws IllegalArgumentException if the name is blank or longer than 200 characters
     * @throws IllegalStateException if it would be one more than 65,536
     */
    public static CpuGroup named(String name) {
        Assembly.current();
        Management.load();
        return ALL.computeIfAbsent(Groups.named(name), CpuGroup::new);
    }

    /** The name that it was made with. */
    public String name() {
        return group.name();
    }

    /**
     * Sets its share of the Ps while they are contended; the default is 100. What a group does not use goes to the others.
     *
     * @throws IllegalArgumentException unless the weight is from 1 to 10,000
     */
    public CpuGroup setWeight(int weight) {
        group.setWeight(weight);
        return this;
    }

    /**
     * Sets the most CPU time that it may use, even while Ps are idle. {@link Double#POSITIVE_INFINITY} lifts the limit.
     *
     * @throws IllegalArgumentException unless the number of cores is positive
     */
    public CpuGroup setLimit(double cores) {
        group.setLimit(cores);
        return this;
    }

    /**
     * The CPU time that its members have used. That of a running goroutine may be 10 ms behind, and a platform thread's is added
     * when it leaves the group.
     */
    public Duration cpuTime() {
        return Duration.ofNanos(group.cpuTime());
    }

    /**
     * The same as {@link #call}, for a body with no result.
     *
     * @throws GoException around a checked failure; an unchecked one is thrown as it is
     */
    public void run(Body body) {
        Objects.requireNonNull(body, "the body is null");
        inside(() -> {
            body.run();
            return true;
        });
    }

    /**
     * Calls the callable on this thread, which belongs to the group meanwhile. The goroutines and virtual threads that it
     * starts belong to the group for life. A goroutine first waits its turn if the group has had more than its share.
     *
     * @throws GoException around a checked failure; an unchecked one is thrown as it is
     */
    public <T extends @Nullable Object> T call(Callable<? extends T> callable) {
        Objects.requireNonNull(callable, "the callable is null");
        return this.<T>inside(callable::call);
    }

    private <T extends @Nullable Object> T inside(BlockingCall<? extends T, Throwable> call) {
        StackRoom.check();
        Fiber fiber = Fiber.current();
        Group outer = Caller.group();
        moveCaller(fiber, group);
        try {
            // A simulation must not depend on how much real CPU time has been used.
            if (fiber != null && group.isHeld && group != outer && !fiber.isDirected()) Caller.yieldNow();
            return call.call();
        } catch (Throwable failure) {
            throw GoException.unchecked(failure);
        } finally {
            moveCaller(fiber, outer);
        }
    }

    private static void moveCaller(@Nullable Fiber fiber, Group target) {
        if (fiber != null) Caller.moveTo(fiber, target);
        else Groups.moveOtherThreadTo(target);
    }

    @Override
    public String toString() {
        String limit = group.limit() == Group.NO_LIMIT ? "" : ", limit " + group.limit();
        return "CpuGroup[" + name() + ", weight " + group.weight() + limit + "]";
    }
}
