package dev.gosched.testkit.internal.run;

import dev.gosched.Body;
import dev.gosched.internal.adopt.JdkPool;
import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.Launch;
import dev.gosched.internal.jvm.threads.Carrier;
import dev.gosched.internal.jvm.threads.HeldLocks;
import dev.gosched.internal.jvm.threads.MonitorWaits;
import dev.gosched.internal.queue.TimerHeap;
import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.sched.Director;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.Settings;
import dev.gosched.internal.scope.Scope;
import dev.gosched.internal.scope.ScopedGoroutine;
import dev.gosched.internal.wait.OwnedLock;
import dev.gosched.internal.wait.WaitReason;
import dev.gosched.internal.wait.Waiter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A private scheduler with one M, on which trials run one after another. This class alone uses the runtime's internals,
 * and presents its goroutines to the rest of the kit as {@link Actor}s.
 */
final class Stage extends Director {
    private static final Instant START = Instant.parse("2000-01-01T00:00:00Z");

    private final VirtualClock clock;
    private final Consumer<Stage> script;
    private final Map<Goroutine, Actor> actors = new HashMap<>();
    private final Map<Actor, Goroutine> goroutines = new HashMap<>();
    private final List<Goroutine> polled = new ArrayList<>();
    private volatile @Nullable Trial trial;
    private long highestId;
    private int actorCount;
    private boolean hasArrivals;

    private Stage(VirtualClock clock, Consumer<Stage> script) {
        super(clock, 0, JdkPool::new);
        this.clock = clock;
        this.script = script;
    }

    /** Runs the script on the M of a new stage. */
    static void open(Consumer<Stage> script) {
        new Stage(new VirtualClock(), script).spawn(() -> {}); // an M starts only when it has a goroutine
    }

    /** The trial that the calling thread belongs to. */
    static @Nullable Trial currentTrial() {
        return Director.current() instanceof Stage stage ? stage.trial : null;
    }

    static void checkJvm() {
        Jdk.check();
    }

    static boolean isDebugged() {
        return Launch.isDebugged();
    }

    static int property(String name, int unset) {
        return Settings.Source.SYSTEM.number(name, Integer.MAX_VALUE, unset);
    }

    static Class<?> runtimeClass() {
        return Director.class;
    }

    /** Whether it is one of the runtime's own platform threads. */
    static boolean isRuntimeThread(Thread thread) {
        return thread instanceof Carrier || thread.getName().startsWith("gosched-");
    }

    /** Whether the thread is a virtual thread of the caller's scheduler. */
    static boolean isOwn(Thread thread) {
        Fiber fiber = Fiber.of(thread);
        Fiber caller = Fiber.current();
        return fiber != null && caller != null && fiber.scheduler() == caller.scheduler();
    }

    static @Nullable Thread ownerOf(AbstractOwnableSynchronizer lock) {
        return HeldLocks.ownerOf(lock);
    }

    @Override
    protected void direct() {
        step(Objects.requireNonNull(pollReady()));
        script.accept(this);
    }

    /** Clears away the trial before, and makes the body ready as the first goroutine of this one. */
    void begin(Trial next, long selectSeed, Body body) {
        clock.now = Long.MAX_VALUE - 1;
        while (pollDueTimer() != null) {}
        clock.now = 0;
        actorCount = 0;
        trial = next;
        reseed(selectSeed);
        spawn(body);
    }

    private void spawn(Body body) {
        start(new ScopedGoroutine(Scope.ROOT) {
            @Override
            protected void runBody() throws Throwable {
                body.run();
            }
        });
    }

    // Goroutines

    /** Adds the actors that have become ready to the list, in an order that does not depend on real time. */
    void collectReady(List<Actor> ready) {
        settle();
        collectWoken(ready);
    }

    /** The same, but without waiting for the JVM to hand over monitors. */
    void collectWoken(List<Actor> ready) {
        hasArrivals = false;
        for (Goroutine g; (g = pollReady()) != null; ) polled.add(g);
        polled.sort(Comparator.comparingLong(Goroutine::id));
        for (Goroutine g : polled) {
            Actor actor = g.id() > highestId ? enlist(g) : actors.get(g);
            if (actor != null && !actor.runnable) {
                actor.runnable = true;
                ready.add(actor);
            }
        }
        polled.clear();
    }

    private Actor enlist(Goroutine g) {
        highestId = g.id();
        Actor actor = new Actor(++actorCount);
        actors.put(g, actor);
        goroutines.put(actor, g);
        Fiber fiber = Fiber.of(g);
        if (fiber != null) actor.thread = fiber.thread();
        return actor;
    }

    /** Whether the running goroutine has started or woken another since it was resumed. */
    boolean hasArrivals() {
        return hasArrivals;
    }

    /** Runs an actor until it next leaves the M. */
    void resume(Actor actor) {
        actor.runnable = false;
        step(goroutine(actor));
    }

    /** Gives up an actor that will never run again, so that it can be collected. */
    void discard(Actor actor) {
        Goroutine g = goroutine(actor);
        Scope.setHidden(g, true);
        actors.remove(g);
        goroutines.remove(actor);
    }

    /** What the actor waits for, in Go's words, or null unless it waits in one of gosched's own primitives. */
    @Nullable
    String waitReason(Actor actor) {
        Fiber fiber = Fiber.of(goroutine(actor));
        WaitReason reason = fiber == null ? null : Waiter.of(fiber).reason();
        return reason == null ? null : reason.toString();
    }

    /** The actor that last locked the {@code Mutex} for which this one waits, if it waits for one. */
    @Nullable
    Actor mutexHolder(Actor waiter) {
        Fiber fiber = Fiber.of(goroutine(waiter));
        if (fiber == null || Waiter.of(fiber).reason() != WaitReason.MUTEX) return null;
        if (!(Waiter.of(fiber).item() instanceof OwnedLock mutex)) return null;
        return actors.keySet().stream()
                .filter(g -> g.id() == mutex.locker())
                .findAny()
                .map(actors::get)
                .orElse(null);
    }

    private Goroutine goroutine(Actor actor) {
        return Objects.requireNonNull(goroutines.get(actor));
    }

    // Time

    /** Nanoseconds since the trial began. */
    long now() {
        return clock.now;
    }

    Instant instant() {
        return clock.instant();
    }

    /** Moves the clock on by that much, but no further than the next timer. */
    void passTime(long nanos) {
        clock.now = Math.min(Clock.plus(clock.now, nanos), nextDeadline());
    }

    /** False if there is no timer to jump to. */
    boolean jumpToNextTimer() {
        if (!hasTimers()) return false;
        clock.now = nextDeadline();
        return true;
    }

    /** Takes a timer that is due, and returns the action that fires it. */
    @Nullable
    Runnable takeDueTimer() {
        TimerHeap.Entry due = pollDueTimer();
        return due == null ? null : () -> fire(due);
    }

    // What the scheduler reports

    @Override
    protected void beforePark() {
        Trial current = trial;
        if (current != null) current.unwinding.beforeGoschedWait();
    }

    @Override
    public void reportAtEnd(Object subject, Runnable report) {
        Objects.requireNonNull(trial).reportAtEnd(subject, report);
    }

    @Override
    public void queued(Goroutine g, @Nullable Processor p, boolean first, Cause cause) {
        if (Director.current() == this) {
            hasArrivals = true;
            return;
        }
        Trial current = trial;
        if (current == null || MonitorWaits.callerIsUnblocker()) return;
        Fiber fiber = Fiber.of(g);
        if (fiber == null || !Outside.isJdkLock(LockSupport.getBlocker(fiber.thread()))) current.wokenFromOutside();
    }

    @Override
    public void running(Machine m, Processor p, Goroutine g) {
        Actor actor = actors.get(g);
        Fiber fiber = Fiber.of(g);
        if (actor != null && fiber != null) actor.thread = fiber.thread();
    }

    @Override
    public void stopped(Machine m, Goroutine g, Stop why) {
        Actor actor = why == Stop.ENDED ? actors.remove(g) : null;
        if (actor == null) return;
        goroutines.remove(actor);
        actor.ended = true;
    }

    /** Time that passes only when it is told to. */
    private static final class VirtualClock implements Clock {
        volatile long now;

        @Override
        public long now() {
            return now;
        }

        @Override
        public Instant instant() {
            return START.plusNanos(now);
        }
    }
}
