package dev.gosched.internal.preempt;

/**
 * Decides whether the heap has room for more jobs than the JDK's scheduler would have in progress. The memory that a
 * job retains cannot be measured. It is assumed to be all that the job has allocated, unless collections have shown
 * that the heap grew by less.
 */
final class HeapBudget {
    // The waiting jobs, plus one more, may retain at most an eighth of the free heap.
    private static final int PART = 8;
    // A job that has lived through this many collections has shown whether it keeps what it allocates.
    private static final int PROVING_COLLECTIONS = 2;

    private long collections;
    private long lastUsed;
    private long usedAfterCollection = -1;
    private long usedBeforeJobs;

    private int jobs;
    private long allocated;
    // Bytes allocated by jobs that began since the last collection, and by those that began in the interval before.
    private final long[] unproven = new long[PROVING_COLLECTIONS];

    /** Records the heap's use. A fall means that there has been a collection. */
    void observe(long used) {
        if (used < lastUsed) {
            collections++;
            unproven[slot(collections)] = 0;
        }
        if (used < lastUsed || usedAfterCollection < 0) usedAfterCollection = used;
        lastUsed = used;
        usedBeforeJobs = jobs == 0 ? usedAfterCollection : Math.min(usedBeforeJobs, usedAfterCollection);
    }

    void began(Job job) {
        jobs++;
        job.collectionsBefore = collections;
    }

    void allocated(Job job, long bytes) {
        job.allocated += bytes;
        allocated += bytes;
        if (collections - job.collectionsBefore < PROVING_COLLECTIONS) unproven[slot(job.collectionsBefore)] += bytes;
    }

    void finished(Job job) {
        allocated(job, -job.allocated);
        jobs--;
    }

    boolean allowsAnother(long heapLimit, int waiting) {
        long unseen = unproven[0] + unproven[1];
        long held = Math.min(allocated, usedAfterCollection - usedBeforeJobs + unseen);
        long free = heapLimit - Math.min(lastUsed, usedAfterCollection + unseen);
        return jobs == 0 || held / jobs * (waiting + 1) <= free / PART;
    }

    private static int slot(long collection) {
        return (int) (collection % PROVING_COLLECTIONS);
    }
}
