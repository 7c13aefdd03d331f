package dev.gosched.internal.preempt;

/**
 * Decides whether the heap has room for more jobs than the JDK's scheduler would have in progress. What a job holds cannot
 * be measured, so it is taken to be all that it has allocated, unless collections have shown that the heap did not grow so.
 */
final class HeapBudget {
    // The jobs that wait, and one more, may hold this part of the free heap.
    private static final int PART = 8;
    // A job that has lived through this many collections has shown whether it keeps what it allocates.
    private static final int PROVING_COLLECTIONS = 2;

    private long collections;
    private long lastUsed;
    private long usedAfterCollection = -1;
    private long usedBeforeJobs;

    private int jobs;
    private long allocated;
    // By the jobs that began after the last collection, and by those that began between the two before.
    private final long[] unproven = new long[PROVING_COLLECTIONS];

    /** A collection shows as a fall in the heap's use. */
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
