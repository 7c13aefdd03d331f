package dev.gosched.bench.workload;

/** Something a workload can report. The Go program uses the same names. */
public enum Metric {
    TIME("wall time", "ns/op"),
    CPU("process CPU time", "ns/op"),
    PERFECT_USE("use of the cores", "% of perfect"),
    ALLOCATED("allocated", "bytes/op"),
    RETAINED("memory after GC", "bytes each"),
    REQUESTS("throughput", "requests/s"),
    SERVER_CPU("server CPU time", "us/request"),
    OFFERED("half load", "requests/s"),
    TOTAL("total time", "ms"),
    MEAN_COMPLETION("mean completion", "ms"),
    COMPLETED("completed", "per second"),
    HEAVY_P50("heavy requests' median", "ms"),
    LOCK_WAIT("wait for the lock", "ms"),
    P50("median delay", "ms"),
    P99("p99 delay", "ms"),
    MAX("worst delay", "ms"),
    START_DELAY("new task's median start", "ms"),
    TURN_SPREAD("most turns over fewest", "ratio"),
    WARM_UP("until all hogs have run", "ms"),
    WAKE_UPS("wake-ups", "per second"),
    STARTED("started in time", "%"),
    THROUGHPUT("hogs' throughput", "% of one hog per P"),
    SMALLEST_SHARE("smallest share", "% of fair"),
    SHARE_ERROR("ratio of work done, off the weights by", "%"),
    LIMIT_ERROR("worst second, off the limit by", "%"),
    ACCOUNT_ERROR("groups' CPU time, off the Ms' by", "%"),
    ADDED_P99("added to the p99 delay", "ms"),
    ADDED_COST("added to the cost of a switch", "%"),
    PS_BUSY("Ps kept busy", "%"),
    THREADS("most OS threads", "count"),
    RESIDENT("peak resident memory", "MB"),
    CORES("CPU used", "cores"),
    IDLE_CPU("CPU when idle", "% of a core"),
    FIRST_OUTPUT("first output", "ms"),
    ADDED_TO_JAVA("added to plain java", "ms"),
    EARLY_HOPS("first 100 ms", "hops");

    private final String title;
    private final String unit;

    Metric(String title, String unit) {
        this.title = title;
        this.unit = unit;
    }

    public String title() {
        return title;
    }

    public String unit() {
        return unit;
    }

    /** Whether a table gives ratios. */
    public boolean isCompared() {
        return switch (this) {
            case TIME, CPU, RETAINED, SERVER_CPU, P50, P99, MAX, FIRST_OUTPUT -> true;
            case TOTAL, MEAN_COMPLETION, COMPLETED, HEAVY_P50, LOCK_WAIT, START_DELAY, RESIDENT -> true;
            default -> false;
        };
    }

    /** Whether a table ends with the geometric mean of its ratios. */
    public boolean isAveraged() {
        return this == TIME || this == CPU;
    }
}
