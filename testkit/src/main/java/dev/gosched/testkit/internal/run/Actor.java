package dev.gosched.testkit.internal.run;

import dev.gosched.testkit.internal.search.Contender;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A goroutine or thread of a trial. Only the trial's M, and whichever actor is running on it, change one. */
final class Actor extends Contender {
    // After this many polls in a row an actor is worth holding back in favour of the one that it polls for.
    private static final int POLLS_OF_A_SPIN = 50;

    // A spin-wait takes a few steps between two hints, such as a read and a compare-and-set.
    private static final int STEPS_BETWEEN_HINTS = 4;

    /** From 1, in the order of starting. */
    final int number;

    /** The virtual thread that it runs on. A goroutine has none until its first step. */
    @Nullable
    Thread thread;

    /** The platform thread that it stands in for, if any. */
    @Nullable
    Thread platformThread;

    /** Whether the runtime has found it ready, and it has not run since. */
    boolean runnable;

    /** Whether its last step ended in a wait. */
    boolean blocked;

    boolean ended;

    /** The last operation of the program's that it came to. */
    @Nullable
    Site site;

    /** The object of that operation. */
    @Nullable
    Object subject;

    /** Whether the trace has yet to show that operation. */
    boolean siteIsNew;

    /** How many steps in a row it has only polled. */
    int polls;

    private int stepsSinceHint = STEPS_BETWEEN_HINTS;

    final Monitors.Holdings monitors = new Monitors.Holdings();

    Actor(int number) {
        this.number = number;
    }

    Thread thread() {
        return Objects.requireNonNull(thread);
    }

    /** What the program gets from {@code Thread.currentThread()}. */
    @Nullable
    Thread identity() {
        return platformThread != null ? platformThread : thread;
    }

    boolean isDaemon() {
        return platformThread != null && platformThread.isDaemon();
    }

    void reach(Site next, @Nullable Object nextSubject) {
        site = next;
        subject = nextSubject;
        siteIsNew = true;
    }

    /** Called after each step. */
    void countPolls() {
        Site.Role role = site == null || blocked ? Site.Role.ACTS : site.role();
        stepsSinceHint = role == Site.Role.HINTS ? 0 : Math.min(stepsSinceHint + 1, STEPS_BETWEEN_HINTS);
        boolean polling = role == Site.Role.POLLS || (!blocked && stepsSinceHint < STEPS_BETWEEN_HINTS);
        polls = polling ? polls + 1 : 0;
    }

    @Override
    protected @Nullable Object subject() {
        return subject;
    }

    @Override
    protected boolean spins() {
        return polls > POLLS_OF_A_SPIN;
    }

    @Override
    public String toString() {
        return "goroutine " + number;
    }
}
