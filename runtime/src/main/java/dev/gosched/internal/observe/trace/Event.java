package dev.gosched.internal.observe.trace;

/** What the scheduler reported. {@link Recorder} shows which fields each one fills. */
enum Event {
    QUEUED_NEXT,
    QUEUED,
    STOLE,
    RUNNING,
    STOPPED,
    GROUPED,
    ACQUIRED,
    RELEASED,
    HANDED_OFF,
    PREEMPTED;

    boolean isQueueing() {
        return this == QUEUED || this == QUEUED_NEXT;
    }
}
