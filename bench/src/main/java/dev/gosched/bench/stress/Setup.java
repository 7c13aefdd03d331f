package dev.gosched.bench.stress;

/** The ways in which a JVM of the run holds gosched. */
enum Setup {
    /** Plain virtual threads and goroutines, mixed, under the agent. JVMTI samples them from half of the duration on. */
    AGENT,
    /** Goroutines, with no agent of any kind. */
    LIBRARY,
    /** Goroutines with no agent, until a JVMTI agent attaches. That happens once in a JVM, so short ones follow each other. */
    LATE
}
