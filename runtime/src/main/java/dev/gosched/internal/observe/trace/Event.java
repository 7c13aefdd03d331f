package dev.gosched.internal.observe.trace;

/** What the scheduler reported. Each is a call of its listener; {@link Recorder} shows which fields each one fills. */
enum Event {
    QUEUED_NEXT,
    QUEUED,
    STOLE,
    RUNNING,
    STOPPED,
    NAMED,
    ACQUIRED,
    RELEASED,
    HANDED_OFF,
    PREEMPTED
}
