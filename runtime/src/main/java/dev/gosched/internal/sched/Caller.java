package dev.gosched.internal.sched;

import dev.gosched.internal.group.Group;
import dev.gosched.internal.group.Groups;
import dev.gosched.internal.jvm.StackRoom;
import java.util.concurrent.ThreadLocalRandom;

/** What the calling thread, of any kind, can ask of whichever scheduler runs it. None of it starts a scheduler. */
public final class Caller {

    private Caller() {}

    /** The clock of the caller's M, or the system's. */
    public static Clock clock() {
        Machine m = Machine.current();
        return m != null ? m.scheduler().clock() : Clock.SYSTEM;
    }

    /** Lets other goroutines, or on any other thread other threads, run. */
    public static void yieldNow() {
        StackRoom.check();
        yieldToFinish();
    }

    /** The same for a step that must not fail. Compiled code would make the check on entering that step. */
    @SuppressWarnings("ThreadPriorityCheck")
    public static void yieldToFinish() {
        Fiber fiber = Fiber.current();
        if (fiber != null) fiber.yieldNow();
        else Thread.yield();
    }

    /** Whether spinning for a lock could pay: its holder may be running, and the caller keeps nothing waiting. */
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

    /** Moves the calling goroutine, and charges its CPU time so far to the group that it leaves. */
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
