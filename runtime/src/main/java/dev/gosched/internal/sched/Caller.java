package dev.gosched.internal.sched;

import dev.gosched.internal.group.Group;
import dev.gosched.internal.group.Groups;
import dev.gosched.internal.jvm.StackRoom;
import java.util.concurrent.ThreadLocalRandom;

/** Scheduler services for the calling thread, whatever its kind. None of these methods starts a scheduler. */
public final class Caller {

    private Caller() {}

    /** The clock of the caller's M, or the system's. */
    public static Clock clock() {
        Machine m = Machine.current();
        return m != null ? m.scheduler().clock() : Clock.SYSTEM;
    }

    /** Lets other goroutines run. On a thread that is not a goroutine, this is {@code Thread.yield}. */
    public static void yieldNow() {
        StackRoom.check();
        yieldToFinish();
    }

    /**
     * Yields with no stack check, for a step that must not fail. Once inlined, a check would overflow on entry to that
     * step.
     */
    @SuppressWarnings("ThreadPriorityCheck")
    public static void yieldToFinish() {
        Fiber fiber = Fiber.current();
        if (fiber != null) fiber.yieldNow();
        else Thread.yield();
    }

    /** Whether spinning for a lock is worthwhile: its holder may be running, and no G waits for the caller's P. */
    public static boolean canSpin() {
        Machine m = Machine.current();
        if (m == null) return true;
        Processor p = m.processor();
        return p != null && m.scheduler().canSpinOn(p);
    }

    /** A random number below the bound, for the choices of the scheduler and of select. */
    public static int random(int bound) {
        Machine m = Machine.current();
        return m != null ? m.random(bound) : ThreadLocalRandom.current().nextInt(bound);
    }

    public static Group group() {
        if (!Groups.areInUse()) return Groups.DEFAULT;
        Fiber fiber = Fiber.current();
        return fiber != null ? fiber.goroutine().group() : Groups.ofOtherThread();
    }

    /** Moves the calling goroutine to a group, and charges its CPU time so far to the group that it leaves. */
    public static void moveTo(Fiber own, Group group) {
        try (Machine.Entry _ = Machine.enter()) {
            Machine m = Machine.own();
            own.goroutine().setGroup(group);
            m.meter.switchTo(group, m.os());
        }
    }

    /** The CPU time of the calling goroutine, in nanoseconds. It is exact from the first call on, and sampled until then. */
    public static long cpuTime(Fiber own) {

        try (Machine.Entry _ = Machine.enter()) {
            Machine m = Machine.own();
            Processor p = m.processor();
            long cpu = m.cpuTime();
            // Since the last sample, the M has divided its time among the goroutines that its P has run.
            if (p != null)
                own.addSample(Math.clamp(
                                cpu - m.cpuAtSample, 0, Math.max(m.scheduler().now() - p.sampledAt, 0))
                        / p.runsSinceSample());
            own.readClock(cpu, true);
            return own.cpuTime();
        }
    }
}
