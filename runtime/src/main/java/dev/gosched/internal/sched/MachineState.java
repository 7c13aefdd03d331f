package dev.gosched.internal.sched;

/** What an M is doing. The M changes it inside its gate, and so does the holder of a claim on that gate, except as noted. */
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
