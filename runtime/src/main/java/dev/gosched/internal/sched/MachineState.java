package dev.gosched.internal.sched;

/**
 * What an M is doing. Only the M, inside its gate, or a thread that has claimed the gate changes the state. The
 * exception is {@link Machine#resume}, which gives a P to an M that is waiting for one.
 */
enum MachineState {
    /** Has no P and no goroutine. It is new, asleep in the idle protocol, or on its way there. */
    IDLE,
    /** Holds a P, and runs a goroutine or looks for one. Sysmon may take the P. */
    ACTIVE,
    /** Has no P because its goroutine blocked the OS thread. It takes any idle P when it next enters its gate. */
    BLOCKED,
    /** Has no P because its goroutine ran for too long. Only the preemptor gives it one, under its own lock. */
    PREEMPTED,
    /** Its thread has ended. */
    ENDED;

    boolean leadsTo(MachineState next) {
        return switch (this) {
            case IDLE -> next == ACTIVE || next == ENDED;
            case ACTIVE -> next == IDLE || next == BLOCKED || next == PREEMPTED;
            case BLOCKED -> next == ACTIVE || next == PREEMPTED || next == IDLE;
            case PREEMPTED -> next == ACTIVE || next == BLOCKED;
            case ENDED -> false;
        };
    }
}
