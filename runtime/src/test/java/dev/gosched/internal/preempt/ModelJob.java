package dev.gosched.internal.preempt;

/** A job with no goroutine behind it. Once it has begun it keeps its thread, as one that never gives way does. */
class ModelJob extends Job {
    boolean hasStarted;

    ModelJob(Share share) {
        super(share);
    }

    @Override
    boolean hasThread() {
        return state() == State.RUNNING || state() == State.WAITING;
    }

    @Override
    boolean hasStarted() {
        return hasStarted;
    }
}
