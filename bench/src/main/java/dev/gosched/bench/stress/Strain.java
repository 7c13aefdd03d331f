package dev.gosched.bench.stress;

/** The parts of a round. Leaving some out narrows a failure down. */
enum Strain {
    LOOPS,
    DEFLATER,
    MONITORS,
    LOCKS,
    CLASSES,
    CHANNELS,
    CANCELLATION,
    LIFETIMES,
    TIMERS,
    BLOCKING,
    INTERRUPTS,
    RESIZING,
    STACKS,
    DUMPS,
    JVMTI,
    JFR,
    GC;

    /** These take nearly all of the processor time, so every second round goes without, and the rest race at full speed. */
    boolean isHeavy() {
        return switch (this) {
            case LOOPS, DEFLATER, MONITORS, LOCKS, CLASSES, BLOCKING, JFR, GC -> true;
            default -> false;
        };
    }

    void addTo(Round round, Probe probe) {
        switch (this) {
            case LOOPS -> Hogs.loops(round);
            case DEFLATER -> Hogs.deflater(round);
            case MONITORS -> Hogs.monitors(round);
            case LOCKS -> Hogs.locks(round);
            case CLASSES -> Hogs.classes(round);
            case CHANNELS -> new Traffic(round).add();
            case CANCELLATION -> Churn.cancellation(round);
            case LIFETIMES -> Churn.lifetimes(round);
            case TIMERS -> Churn.timers(round);
            case BLOCKING -> Churn.blocking(round);
            case INTERRUPTS -> Disturbances.interrupts(round);
            case RESIZING -> Disturbances.resizing(round);
            case STACKS -> Disturbances.stacks(round);
            case DUMPS -> Disturbances.dumps(round);
            case JVMTI -> probe.addTo(round);
            case JFR -> Disturbances.flightRecorder(round);
            case GC -> Disturbances.collections(round);
        }
    }
}
