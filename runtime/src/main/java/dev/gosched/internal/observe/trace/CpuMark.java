package dev.gosched.internal.observe.trace;

import dev.gosched.internal.sched.Machine;

/**
 * Works out when an M blocked, which the scheduler learns only some milliseconds later. The M's CPU time is read as a G
 * begins to run and again at the hand-off. The elapsed time that it does not account for was spent blocked.
 */
final class CpuMark {
    /** The unit of {@link #blockedFor}, in nanoseconds, which lets an event hold over a second. */
    static final int TICK = 20_000;

    // Reading the CPU time is a system call, so one reading serves all the Gs that begin this soon after it.
    private static final long LIFETIME = 250_000;

    // Written as the M is given a G or a P, and read by whoever takes that P.
    private long at;
    private long cpu = -1;

    void renew(Machine m, long now) {
        if (cpu >= 0 && now - at < LIFETIME) return;
        cpu = m.cpuTime();
        at = now;
    }

    /** 0 if that is not known. */
    int blockedFor(Machine m) {
        long used = m.cpuTime() - cpu;
        if (cpu < 0 || used < 0) return 0;
        return Math.clamp((System.nanoTime() - at - used) / TICK, 0, Chunk.MAX_EXTRA);
    }
}
