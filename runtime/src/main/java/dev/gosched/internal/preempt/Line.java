package dev.gosched.internal.preempt;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.preempt.Job.State;
import dev.gosched.internal.queue.Ring;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Orders one group's jobs. The oldest go first and run to their end, as on the JDK's scheduler, so that few are in
 * progress at once. A fifth of the time goes to the others, in <em>turns</em>: a turn is CPU time, usually one slice,
 * during which no other job of the line takes the job's P. The longer no job finishes, the more are begun.
 *
 * <p>A job is <em>finite</em> while it is expected to finish, and <em>endless</em> afterwards. When no job has finished
 * for 300 slices, all count as endless and share the Ps round-robin. Scheduling a job allocates nothing.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // it is written under one lock
final class Line {
    private static final int SLICES_UNTIL_ENDLESS = 300;
    private static final int SLICES_PER_EXTRA_JOB = 5;
    private static final int SLICES_PER_ENDLESS_TURN = 2;
    // The oldest jobs get this many slices for each that goes to another.
    private static final int OLDEST_SLICES_PER_TURN = 4;
    // Jobs count as finishing until none has for this many slices, or for this many times the length of the last one.
    private static final int PATIENCE_SLICES = 10;
    private static final int PATIENCE_JOBS = 4;

    private final long slice;

    // The lists of waiting jobs, roughly in the order in which they are served.
    private final Ring<Job> withTurn = new Ring<>();
    private final Ring<Job> oldestFirst = new Ring<>();
    private final Ring<Job> backlog = new Ring<>();
    private final Ring<Job> endless = new Ring<>();

    private long begun;
    private int inProgress;
    private int finite;
    private int preempted;
    private int wanted;
    private int startedInBacklog;
    private volatile int deferred;

    /** The CPU time that the oldest running job has had since any job last finished. */
    private long sinceLastFinish;

    private long lastLength;
    private long usualLength;
    private long turnCredit;
    private int turnsGiven;

    Line(long slice) {
        this.slice = slice;
    }

    /** Jobs in progress that are expected to finish. */
    int finite() {
        return finite;
    }

    int deferred() {
        return deferred;
    }

    int running() {
        return inProgress - preempted;
    }

    int waiting() {
        return preempted + deferred;
    }

    boolean hasWaiting() {
        return waiting() > 0;
    }

    boolean hasJobs() {
        return inProgress + deferred > 0;
    }

    /**
     * Whether a goroutine whose last run was this long should join the backlog. If it stayed out, it would run more
     * often than similar goroutines that are in it. Any thread may call this, and may get a stale answer.
     */
    boolean isLikeBacklog(long length) {
        return deferred > 0 && length > Math.max(usualLength / 4, slice / 20);
    }

    /** Whether the job is in its first slice, and others of the backlog have needed no more. */
    boolean isAboutToFinish(Job job) {
        return job.used < slice && usualLength > 0 && usualLength < slice && seemsToFinishJobs();
    }

    /** Whether no job has finished for so long that all count as endless. */
    boolean hasGivenUp() {
        return sinceLastFinish >= SLICES_UNTIL_ENDLESS * slice;
    }

    boolean seemsToFinishJobs() {
        return sinceLastFinish < Math.max(PATIENCE_SLICES * slice, PATIENCE_JOBS * lastLength);
    }

    /**
     * The job to run next, or null.
     *
     * @param mayAdd whether one more job may be in progress than is now
     */
    @Nullable
    Job next(boolean mayAdd) {
        if (!withTurn.isEmpty()) return withTurn.first();
        if (!oldestFirst.isEmpty()) return oldestFirst.first();
        return endless.isEmpty() || (mayAdd && !backlog.isEmpty()) ? backlog.first() : endless.first();
    }

    /** The first waiting job that holds a lock which another thread wants. */
    @Nullable
    Job firstWanted() {
        Job job = wanted == 0 ? null : withTurn.first();
        while (job != null && !job.isWanted) job = withTurn.after(job);
        if (job == null) job = oldestFirst.first();
        return job != null && job.isWanted ? job : null;
    }

    /** The first waiting job that is still on its own M, for when no other M can be had. */
    @Nullable
    Job nextWithThread() {
        Job job = firstWithThread(withTurn);
        if (job == null) job = firstWithThread(oldestFirst);
        return job != null ? job : firstWithThread(endless);
    }

    private static @Nullable Job firstWithThread(Ring<Job> ring) {
        Job job = ring.first();
        while (job != null && !job.hasThread()) job = ring.after(job);
        return job;
    }

    /** Whether a job that waits here should have the P of one that runs. */
    boolean outranks(Job waiting, Job running) {
        if (running.turnLeft > 0) return false;
        if (waiting.turnLeft > 0 || (running.isEndless && !running.isWanted)) return true;
        return waiting.place == oldestFirst && precedes(waiting, running);
    }

    /** Whether the first is to be finished before the second. */
    static boolean precedes(Job first, Job second) {
        if (first.isWanted != second.isWanted) return first.isWanted;
        return first.isEndless != second.isEndless ? second.isEndless : first.order < second.order;
    }

    /** The time at which the longest wait began, or NEVER. */
    long oldestWait() {
        long since = Math.min(waitOfFirst(withTurn), Math.min(waitOfFirst(backlog), waitOfFirst(endless)));
        for (Job job = oldestFirst.first(); job != null; job = oldestFirst.after(job))
            since = Math.min(since, job.waitingSince);
        return since;
    }

    private static long waitOfFirst(Ring<Job> ring) {
        Job first = ring.first();
        return first == null ? NEVER : first.waitingSince;
    }

    void copyWaitingTo(List<Job> jobs) {
        for (Ring<Job> ring : List.of(withTurn, oldestFirst, backlog, endless)) {
            for (Job job = ring.first(); job != null; job = ring.after(job)) jobs.add(job);
        }
    }

    // Events

    void defer(Job job, long now) {
        job.become(State.DEFERRED);
        job.waitingSince = now;
        deferred = deferred + 1;
        put(job, backlog);
    }

    /** Records that a job has a P: either a new job, or one that was waiting or deferred. */
    void run(Job job) {
        if (job.state() == State.NEW) job.hasPassedBacklog = deferred > 0;
        if (job.state() == State.DEFERRED) deferred = deferred - 1;
        if (job.state() == State.WAITING) {
            preempted--;
        } else {
            job.order = ++begun;
            inProgress++;
            finite++;
        }
        if (job.state() == State.DEFERRED) job.turnLeft = trial();
        else if (job.isEndless && job.turnLeft <= 0) job.turnLeft = SLICES_PER_ENDLESS_TURN * slice;
        job.become(State.RUNNING);
        put(job, null);
    }

    void preempt(Job job, long now) {
        job.become(State.WAITING);
        job.waitingSince = now;
        preempted++;
        queue(job);
    }

    void finish(Job job, long length) {
        if (!job.isEndless) usualLength += (length - usualLength) / 4;
        if (job.isWaiting()) preempted--;
        inProgress--;
        if (!job.isEndless) finite--;
        if (job.used >= trial()) {
            sinceLastFinish = 0;
            lastLength = job.isEndless ? 0 : job.used;
        }
        job.become(State.DONE);
        put(job, null);
        // Otherwise a steady stream of new jobs would keep the backlog waiting for ever.
        Job passed = job.hasPassedBacklog ? backlog.first() : null;
        if (passed != null) giveTurn(passed);
    }

    void setWanted(Job job, boolean wanted) {
        if (job.isWanted == wanted) return;
        job.isWanted = wanted;
        this.wanted += wanted ? 1 : -1;
        if (job.isWaiting()) queue(job);
        else if (wanted && job.state() == State.DEFERRED) giveTurn(job);
    }

    /** Records that a running job has used more CPU time. */
    void progress(Job job, long nanos) {
        if (job.turnLeft <= 0) turnCredit = Math.min(turnCredit + nanos / OLDEST_SLICES_PER_TURN, slice);
        job.turnLeft -= nanos;
        job.used += nanos;
        long limit = SLICES_UNTIL_ENDLESS * slice;
        if (job.used >= (sinceLastFinish >= limit ? trial() : limit)) giveUpOn(job);
    }

    /**
     * Ends a pass, and may give a turn to a job that is not among the oldest.
     *
     * @param lead the CPU time that the oldest running finite job has used in the pass
     * @param mayGrow whether there is memory for such jobs to go on
     * @param mostInProgress a bound on the finite jobs that turns may begin
     */
    void endPass(long lead, int procs, boolean mayGrow, int mostInProgress) {
        sinceLastFinish = finite == 0 && deferred == 0 ? 0 : sinceLastFinish + lead;
        if (hasGivenUp()) giveUpOnWaiting();
        if (turnCredit < slice || !withTurn.isEmpty()) return;
        boolean mayBegin =
                mayGrow && finite < Math.min(procs + sinceLastFinish / (SLICES_PER_EXTRA_JOB * slice), mostInProgress);
        for (int kinds = 0; kinds < 3; kinds++) {
            // Try the newest job of the backlog, since it is the least likely to be part of the burst that filled it.
            Job job = switch (Math.floorMod(turnsGiven++, 3)) {
                case 0 -> mayBegin ? backlog.last() : null;
                case 1 -> mayGrow ? leastServed() : null;
                default -> endless.first();
            };
            if (job == null) continue;
            giveTurn(job);
            turnCredit = 0;
            return;
        }
    }

    /**
     * How long a new job runs before it counts as long. Among endless jobs this is shorter, so that all start sooner.
     */
    private long trial() {
        return hasGivenUp() ? slice / 2 : slice;
    }

    /**
     * Gives a turn to a deferred goroutine that has run before, such as a sleeper that was deferred along with a burst.
     * This is for when no job ends and threads are short, and lets it use an M from the reserve.
     */
    void giveTurnToStarted() {
        Job job = startedInBacklog > 0 && withTurn.isEmpty() && finite == 0 ? backlog.first() : null;
        while (job != null && !job.hasStarted()) job = backlog.after(job);
        if (job != null) giveTurn(job);
    }

    private @Nullable Job leastServed() {
        Job least = oldestFirst.first();
        for (Job job = least; job != null && least != null; job = oldestFirst.after(job)) {
            if (job.used < least.used) least = job;
        }
        return least;
    }

    private void giveUpOnWaiting() {
        for (Job job = oldestFirst.first(), next; job != null; job = next) {
            next = oldestFirst.after(job);
            giveUpOn(job);
            if (!job.isWanted) put(job, endless);
        }
    }

    private void giveUpOn(Job job) {
        if (!job.isEndless) finite--;
        job.isEndless = true;
    }

    private void giveTurn(Job job) {
        job.turnLeft = slice;
        put(job, withTurn);
    }

    private void queue(Job job) {
        if (job.turnLeft > 0) {
            put(job, withTurn);
        } else if (job.isEndless && !job.isWanted) {
            put(job, endless);
        } else {
            put(job, null);
            Job later = oldestFirst.first();
            while (later != null && precedes(later, job)) later = oldestFirst.after(later);
            oldestFirst.addBefore(later, job);
            job.place = oldestFirst;
        }
    }

    private void put(Job job, @Nullable Ring<Job> ring) {
        if (job.hasStarted()) startedInBacklog += (ring == backlog ? 1 : 0) - (job.place == backlog ? 1 : 0);
        if (job.place != null) job.place.remove(job);
        if (ring != null) ring.addLast(job);
        job.place = ring;
    }
}
