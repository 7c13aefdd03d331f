package dev.gosched.testkit.internal.run;

import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Ends the actors that are left when a trial is over, through their {@code finally} blocks, so that they release what the
 * next trial needs. It goes in rounds, and grows less polite: an interrupt first, then an error from each wait, and at
 * last an error from each switch point.
 */
final class Unwinding {
    private static final int ROUNDS_OF_INTERRUPTS = 2;
    private static final int ROUNDS_OF_FREE_RUNNING = 500;
    private static final int ROUNDS = 1000;

    // An actor that catches every error in a loop would never leave the M, so each step gets only this many.
    private static final int ERRORS_IN_A_STEP = 10;

    private int round = -1;
    private int errorsLeft;

    boolean hasBegun() {
        return round >= 0;
    }

    /** False if some actor would not end. */
    boolean endAll(Trial trial) {
        for (round = 0; round < ROUNDS; round++) {
            trial.admit();
            if (trial.live.isEmpty()) return true;
            for (Actor actor : List.copyOf(trial.live)) push(trial, actor);
        }
        trial.live.forEach(trial.stage::discard);
        return false;
    }

    private void push(Trial trial, Actor actor) {
        if (actor.thread == null) {
            trial.stage.discard(actor);
            trial.live.remove(actor);
            return;
        }
        if (!actor.runnable) {
            if (trial.stage.waitReason(actor) != null) LockSupport.unpark(actor.thread);
            else actor.thread.interrupt();
            trial.admit();
        }
        boolean isHeldBack = trial.monitors.holderOfWanted(actor) != null;
        if (isHeldBack && (actor.monitors.isInWait() || round < ROUNDS_OF_INTERRUPTS)) return;
        errorsLeft = ERRORS_IN_A_STEP;
        if (actor.runnable) trial.resume(actor);
    }

    /** gosched's waits leave their queues for this error, which unlike an interrupt no retry loop expects. */
    void beforeGoschedWait() {
        if (hasBegun()) throwUnwind();
    }

    void beforeJdkWait() {
        if (round >= ROUNDS_OF_INTERRUPTS) throwUnwind();
    }

    void beforeSwitch() {
        if (round >= ROUNDS_OF_FREE_RUNNING) throwUnwind();
    }

    private void throwUnwind() {
        if (errorsLeft-- > 0) throw new Unwind();
    }

    private static final class Unwind extends VirtualMachineError {
        Unwind() {
            super("the simulation is over, and is ending its goroutines");
        }

        @Override
        public synchronized Throwable fillInStackTrace() {
            return this;
        }
    }
}
