package dev.gosched.testkit.internal.run;

import dev.gosched.Chan;
import dev.gosched.testkit.internal.run.Failure.Kind;
import dev.gosched.testkit.internal.search.Contender;
import dev.gosched.testkit.internal.search.Search;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** One run of a body under one seed. Its M resumes one actor at a time, which runs to its next switch point. */
public final class Trial {
    // Real time for an outside thread to release a lock, before the actors that wait for it count as deadlocked.
    private static final long OUTSIDE_GRACE_NANOS = 250_000_000;
    private static final long OUTSIDE_POLL_NANOS = 100_000;

    // An actor that has polled this often in a row is waiting for something, which may be the clock.
    private static final int POLLS_BEFORE_TIME_PASSES = 10_000;

    // A hot loop would otherwise run a thousand times slower than it does outside a simulation.
    private static final int MAX_SWITCHES_AT_A_PLAIN_SITE = 50;

    private record Stop(Kind kind, String reason) {}

    private record LastReport(Object subject, Runnable action) {}

    final Stage stage;
    final long startedAt = System.nanoTime();
    private final int seed;
    private final Plan plan;
    private final AtomicReference<@Nullable Failure> failure = new AtomicReference<>();

    /** Set by another thread that wants the trial to end. */
    private volatile @Nullable Stop stop;

    private volatile @Nullable Actor running;

    // The rest belongs to the M and its actors.

    final Set<Actor> live = new LinkedHashSet<>();
    final Monitors monitors;
    final StandIns standIns = new StandIns();
    final Outside outside = new Outside();
    final Unwinding unwinding = new Unwinding();

    /** The source of the JDK's own random numbers. */
    final RandomGenerator jdkRandom;

    private final RandomGenerator programRandom;
    private final long selectSeed;
    private final Search search;
    private final Trace trace = new Trace();
    private final List<Actor> arrivals = new ArrayList<>();
    private final List<LastReport> lastReports = new ArrayList<>();
    private final Map<Site, Integer> plainSwitches = new HashMap<>();
    private @Nullable Chan<Boolean> idleSignal;
    private int liveDaemons;
    private long nanosSpun;
    private boolean bodyReturned;

    Trial(Stage stage, int seed, Plan plan) {
        this.stage = stage;
        this.seed = seed;
        this.plan = plan;
        SplittableRandom random = new SplittableRandom(seed);
        this.selectSeed = random.nextLong();
        this.jdkRandom = random.split();
        this.programRandom = random.split();
        this.search = Search.forSeed(seed, random);
        this.monitors = new Monitors(search, random);
    }

    /** The trial that the calling thread belongs to. */
    public static @Nullable Trial current() {
        return Stage.currentTrial();
    }

    // For the program

    public int seed() {
        return seed;
    }

    public RandomGenerator random() {
        return programRandom;
    }

    public Instant instant() {
        return stage.instant();
    }

    public void awaitIdle() {
        if (idleSignal != null) throw new IllegalStateException("two goroutines are in awaitIdle() at once");
        Chan<Boolean> signal = Chan.buffered(1);
        idleSignal = signal;
        try {
            signal.receive();
        } finally {
            idleSignal = null;
        }
    }

    // For the hooks

    /** The actor that is running, or null while the M itself is. */
    @Nullable
    Actor actor() {
        Actor actor = running;
        return actor == null || actor.ended ? null : actor;
    }

    /**
     * Lets the search choose who goes on. False if the actor cannot leave the M, as in a class initialiser. Those run only
     * once in a JVM, so what happens in them must not count towards a seed's choices.
     */
    @SuppressWarnings("ThreadPriorityCheck")
    boolean trySwitch() {
        long before = trace.steps();
        Thread.yield();
        return trace.steps() != before;
    }

    boolean switchAt(Actor actor, Site site, @Nullable Object subject) {
        unwinding.beforeSwitch();
        Site earlierSite = actor.site;
        Object earlierSubject = actor.subject;
        boolean earlierIsNew = actor.siteIsNew;
        actor.reach(site, subject);
        if (trySwitch()) return true;
        actor.site = earlierSite;
        actor.subject = earlierSubject;
        actor.siteIsNew = earlierIsNew;
        return false;
    }

    /** Only even seeds switch at plain memory, since the many extra steps make bugs of other kinds harder to hit. */
    void switchAtPlain(Actor actor, Site site, Object subject) {
        if (!plan.plainFields() || seed % 2 != 0 || !site.source.underTest()) return;
        if (search.size() == 0 && !stage.hasArrivals()) return;
        if (plainSwitches.getOrDefault(site, 0) >= MAX_SWITCHES_AT_A_PLAIN_SITE) return;
        if (switchAt(actor, site, subject)) plainSwitches.merge(site, 1, Integer::sum);
    }

    /** Fails the trial even if the program catches what this returns. */
    IllegalStateException refuse(String reason) {

        var refusal = new IllegalStateException(Stacks.callerLocation() + ": " + reason);
        threw(refusal);
        return refusal;
    }

    void threw(Throwable thrown) {
        if (unwinding.hasBegun() || failure.get() != null) return;
        Stacks.trim(thrown);
        fail(
                Kind.SEED,
                thrown + Stacks.frames(thrown.getStackTrace()) + Stacks.lockCycles(this) + trace.describe(),
                thrown);
    }

    void reportAtEnd(Object subject, Runnable report) {
        lastReports.add(new LastReport(subject, report));
    }

    // For other threads

    @Nullable
    Failure failure() {
        return failure.get();
    }

    /** Asks the M to fail the trial after the step that it is taking. */
    void stop(Kind kind, String reason) {
        stop = new Stop(kind, reason);
    }

    void wokenFromOutside() {
        stop(Kind.OUTSIDE, "a goroutine was woken from outside the simulation, by " + Thread.currentThread());
    }

    /** Fails a trial whose step does not end, and interrupts the actor that is taking it. */
    void failStuck(String reason) {
        Actor stuck = running;
        String stack = stuck == null ? "" : Stacks.of(stuck, "running");
        fail(
                Kind.OUTSIDE,
                reason + ": a goroutine spins, or holds its thread in a call, and reaches no switch point" + stack,
                null);
        if (stuck != null && stuck.thread != null) stuck.thread.interrupt();
    }

    // On the M

    /** False if the trial has left something on the stage that another must not meet. */
    boolean run() {
        try {
            stage.begin(this, selectSeed, () -> {
                plan.body().run();
                bodyReturned = true;
            });
            while (failure.get() == null && advance()) {
                Stop asked = stop;
                if (trace.steps() == plan.maxSteps()) fail(Kind.TIME_LIMIT, "stopped", null);
                else if (asked != null) failWithStacks(asked.kind, asked.reason);
            }
            makeLastReports();
            boolean allEnded = unwinding.endAll(this);
            makeLastReports(); // these are now ignored, where otherwise they would be printed when the JVM exits
            return allEnded;
        } catch (RuntimeException | Error broken) {
            fail(Kind.OUTSIDE, "the simulation itself failed: " + broken, broken);
            return false;
        }
    }

    private void makeLastReports() {
        for (LastReport report : lastReports) report.action.run();
        lastReports.clear();
    }

    /** Does the next thing there is to do. False if there is none. */
    private boolean advance() {
        collectArrivals();
        if (bodyReturned && live.size() == liveDaemons) return false;
        // A timer contends like an actor, so that it can lose a race to one that woke at the same instant.
        for (Runnable due; (due = stage.takeDueTimer()) != null; ) search.add(new DueTimer(due));
        switch (chooseNext()) {
            case Actor actor -> tryToResume(actor);
            case DueTimer timer -> timer.action.run();
            case null, default -> {
                return resolveStandstill();
            }
        }
        return true;
    }

    /** An actor that runs alone uses up none of the seed's choices, so set-up code of any length leaves them the same. */
    private @Nullable Contender chooseNext() {
        if (arrivals.size() == 1 && search.size() == 0) return arrivals.removeLast();
        offerArrivals();
        return search.next();
    }

    void admit() {
        collectArrivals();
        offerArrivals();
    }

    private void collectArrivals() {
        stage.collectReady(arrivals);
        for (Actor actor : arrivals) {
            if (!live.add(actor)) continue;
            actor.platformThread = standIns.claim(actor.thread);
            if (actor.isDaemon()) liveDaemons++;
        }
    }

    private void offerArrivals() {
        for (Actor actor : arrivals) search.add(actor);
        arrivals.clear();
    }

    private void tryToResume(Actor actor) {
        if (monitors.holdBack(actor)) {
            if (!actor.monitors.isInWait()) trace.heldBack(actor, stage.now());
            return;
        }
        if (!actor.runnable) {
            if (!actor.monitors.isInWait() || actor.monitors.awaitsNotify()) return; // it was offered twice
            monitors.endWait(actor);
            stage.collectWoken(arrivals);
            if (!arrivals.remove(actor)) return; // the JVM hands it the monitor later
        }
        resume(actor);
        if (actor.polls > POLLS_BEFORE_TIME_PASSES) passTimeIfAllPoll();
    }

    void resume(Actor actor) {
        trace.beforeStep(actor, stage.now());
        running = actor;
        stage.resume(actor);
        running = null;
        actor.blocked = !actor.ended && actor.thread().getState() != Thread.State.RUNNABLE;
        trace.afterStep(actor, stage.now());
        actor.countPolls();
        monitors.publish(actor);
        outside.afterStep(actor);
        if (actor.ended && live.remove(actor) && actor.isDaemon()) liveDaemons--;
    }

    /** Each poll takes a hundredth of the time spun so far, so a long spin ends soon and overshoots little. */
    private void passTimeIfAllPoll() {
        admit();
        if (bodyReturned || !search.allMatch(other -> other instanceof Actor actor && actor.polls > 0)) return;
        long nanos = Math.clamp(nanosSpun / 100, 1000, 1_000_000_000);
        nanosSpun += nanos;
        stage.passTime(nanos);
    }

    private boolean resolveStandstill() {
        if (idleSignal != null) {
            idleSignal.trySend(true);
            return true;
        }
        // Time must not jump past a wait that is about to end, but only a certain one is worth real time at every jump.
        if (outside.holdsLockFor(live) && awaitOutside()) return true;
        if (!bodyReturned && stage.jumpToNextTimer()) return true;
        if (outside.mayHoldLockFor(live) && awaitOutside()) return true;
        failWithStacks(
                Kind.SEED,
                bodyReturned
                        ? "the test returned and left goroutines behind"
                        : "deadlock: every goroutine is blocked and no timer is pending");
        return false;
    }

    /** Whether an actor became ready after all, as one does that waited for a logger's lock. */
    private boolean awaitOutside() {
        long end = System.nanoTime() + OUTSIDE_GRACE_NANOS;
        while (search.size() == 0 && System.nanoTime() - end < 0) {
            LockSupport.parkNanos(OUTSIDE_POLL_NANOS);
            admit();
        }
        return search.size() > 0;
    }

    private void failWithStacks(Kind kind, String problem) {
        admit();
        fail(kind, problem + Stacks.lockCycles(this) + Stacks.ofLiveActors(this) + trace.describe(), null);
    }

    /** Only the first failure counts, since it causes others. */
    private void fail(Kind kind, String report, @Nullable Throwable cause) {
        failure.compareAndSet(null, new Failure(seed, kind, report, cause, trace.steps(), trace.fingerprint()));
    }

    private static final class DueTimer extends Contender {
        final Runnable action;

        DueTimer(Runnable action) {
            this.action = action;
        }

        @Override
        protected @Nullable Object subject() {
            return null;
        }

        @Override
        protected boolean spins() {
            return false;
        }
    }
}
