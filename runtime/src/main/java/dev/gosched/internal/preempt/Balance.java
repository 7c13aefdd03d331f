package dev.gosched.internal.preempt;

import dev.gosched.internal.preempt.ProcessorView.Activity;

/** Ps that never run out of work never steal, so the one with the shortest queue is asked to help the one with the longest wait. */
final class Balance {
    private Balance() {}

    /** @param patience how long a goroutine may wait on a P before another helps */
    static void decide(Observation seen, long patience) {
        ProcessorView slowest = null;
        ProcessorView helper = null;
        for (ProcessorView view : seen.processors) {
            if (slowest == null || view.waitAt(seen.now) > slowest.waitAt(seen.now)) slowest = view;
        }
        if (slowest == null || slowest.waitAt(seen.now) < patience) return;
        for (ProcessorView view : seen.processors) {
            boolean able = view != slowest
                    && view.job == null
                    && view.activity != Activity.IDLE
                    && view.activity != Activity.BLOCKED;
            if (able && (helper == null || view.queued < helper.queued)) helper = view;
        }
        if (helper == null) return;
        helper.helps = slowest;
        helper.helpCount = slowest.job != null || slowest.activity == Activity.BLOCKED
                ? slowest.queued
                : (slowest.queued - helper.queued) / 2;
    }
}
