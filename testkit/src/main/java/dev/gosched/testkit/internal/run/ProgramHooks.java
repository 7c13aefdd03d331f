package dev.gosched.testkit.internal.run;

import org.jspecify.annotations.Nullable;

/**
 * What rewritten code of the program calls, on any thread. Outside a simulation each method does nothing, or what the
 * call that it replaces would do. A parameter named {@code site} is the number of a {@link Site}.
 */
public final class ProgramHooks {
    private static final int MAX_NANOS = 999_999;

    private ProgramHooks() {}

    /** Comes before a call of an instance method. */
    public static void call(@Nullable Object receiver, int site) {
        Trial trial = Trial.current();
        if (trial != null && receiver != null) perform(trial, Site.numbered(site), receiver.getClass(), receiver);
    }

    /** Comes before a call of a static method, or of a superclass's method. */
    public static void callIn(@Nullable Object receiver, Class<?> owner, int site) {
        Trial trial = Trial.current();
        if (trial != null) perform(trial, Site.numbered(site), owner, receiver);
    }

    /** Comes before a read or write of a field. Fields of one name count as one subject, whichever object has them. */
    public static void field(Class<?> owner, int site) {
        Trial trial = Trial.current();
        if (trial != null) perform(trial, Site.numbered(site), owner, Site.numbered(site).member);
    }

    private static void perform(Trial trial, Site site, Class<?> met, @Nullable Object receiver) {
        Effect.Resolved resolved = Effect.of(site, met);
        Actor actor = resolved.effect() == Effect.NONE ? null : trial.actor();
        if (actor == null) return;
        Object subject = receiver != null ? receiver : resolved.declarer();
        switch (resolved.effect()) {
            case PLAIN -> trial.switchAtPlain(actor, site, subject);
            case SYNCHRONISES -> trial.switchAt(actor, site, subject);
            case LOCKS -> trial.monitors.enter(trial, actor, site, subject);
            case GOSCHED, NONE -> {
                trial.unwinding.beforeSwitch();
                actor.reach(site, receiver);
            }
        }
    }

    /** Comes before a read or write of an array's element. All arrays count as one subject. */
    public static void element(int site) {
        Trial trial = Trial.current();
        Actor actor = actorOf(trial);
        if (trial != null && actor != null) trial.switchAtPlain(actor, Site.numbered(site), Object[].class);
    }

    /** Comes before an operation that is always a switch point. */
    public static void point(int site) {
        Trial trial = Trial.current();
        Actor actor = actorOf(trial);
        if (trial != null && actor != null) trial.switchAt(actor, Site.numbered(site), null);
    }

    /** Comes before an operation that is no switch point, but that a report may have to name. */
    public static void note(int site) {
        Actor actor = actorOf(Trial.current());
        if (actor != null) actor.reach(Site.numbered(site), null);
    }

    /** Comes before a synchronized block. */
    public static void enter(@Nullable Object monitor, int site) {
        Trial trial = Trial.current();
        Actor actor = actorOf(trial);
        if (trial != null && actor != null && monitor != null)
            trial.monitors.enter(trial, actor, Site.numbered(site), monitor);
    }

    /** Comes first in a synchronized method, whose caller may have been the JDK or a method reference. */
    public static void entered(Object monitor, int site) {
        Trial trial = Trial.current();
        Actor actor = actorOf(trial);
        if (trial != null && actor != null && actor.monitors.noteEntry(monitor))
            trial.switchAt(actor, Site.numbered(site), monitor);
    }

    // In place of Object's methods

    public static void await(Object monitor) throws InterruptedException {
        awaitMillis(monitor, 0);
    }

    @SuppressWarnings("WaitNotInLoop")
    public static void awaitNanos(Object monitor, long millis, int nanos) throws InterruptedException {
        if (millis < 0 || nanos < 0 || nanos > MAX_NANOS) monitor.wait(millis, nanos); // throws
        awaitMillis(monitor, nanos > 0 && millis < Long.MAX_VALUE ? millis + 1 : millis);
    }

    @SuppressWarnings("WaitNotInLoop")
    public static void awaitMillis(Object monitor, long millis) throws InterruptedException {
        Trial trial = Trial.current();
        Actor actor = actorOf(trial);
        if (trial == null || actor == null || !Thread.holdsLock(monitor)) {
            monitor.wait(millis);
            return;
        }
        trial.unwinding.beforeJdkWait();
        trial.monitors.await(actor, monitor, millis);
    }

    public static void signal(Object monitor) {
        Trial trial = Trial.current();
        if (trial == null || !Thread.holdsLock(monitor) || !trial.monitors.signal(monitor, false)) monitor.notify();
    }

    public static void signalAll(Object monitor) {
        Trial trial = Trial.current();
        if (trial == null || !Thread.holdsLock(monitor) || !trial.monitors.signal(monitor, true)) monitor.notifyAll();
    }

    static @Nullable Actor actorOf(@Nullable Trial trial) {
        return trial == null ? null : trial.actor();
    }
}
