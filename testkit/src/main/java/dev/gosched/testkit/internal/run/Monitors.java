package dev.gosched.testkit.internal.run;

import dev.gosched.testkit.internal.search.Search;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A trial's record of who holds, wants and waits on each monitor.
 *
 * <p>The program still enters the real monitors, but an actor is not resumed while another holds the one that it wants.
 * So the seed, and not the JVM, decides who gets a monitor next, and a cycle of monitors can be unwound. Exits are not
 * watched: before an actor leaves the M, it asks the JVM which of the monitors that it entered it still holds.
 *
 * <p>A monitor that is entered out of the kit's sight, inside the JDK, is left to the JVM. That is slower, and as correct.
 */
final class Monitors {
    /** One actor's part of the record. */
    static final class Holdings {
        /** The monitors that it has entered, and may have left since. */
        private final List<Object> entered = new ArrayList<>(0);

        /** The monitors that the others take it to hold. */
        private final List<Object> published = new ArrayList<>(0);

        /** Whether {@link #entered} is exact. */
        private boolean checked;

        /** The monitor that its next step enters. */
        private @Nullable Object wanted;

        private boolean inWait;
        private boolean notified;
        private boolean interruptedByKit;

        @Nullable
        Object wanted() {
            return wanted;
        }

        boolean isInWait() {
            return inWait;
        }

        /** Whether it is in {@code Object.wait} and has not been notified. */
        boolean awaitsNotify() {
            return inWait && !notified;
        }

        /** Called by the actor itself, when it may be about to leave the M. */
        void check() {
            for (int i = entered.size() - 1; i >= 0; i--) {
                if (!Thread.holdsLock(entered.get(i))) entered.remove(i);
            }
            checked = true;
        }

        /** False if the monitor was noted already. */
        boolean noteEntry(Object monitor) {
            checked = false;
            return !containsSame(entered, monitor) && entered.add(monitor);
        }
    }

    private static final class Monitor {
        @Nullable
        Actor holder;

        final List<Actor> heldBack = new ArrayList<>(0);
        final List<Actor> waiters = new ArrayList<>(0);

        /** The actors that are in the real {@code wait}, notified or not. */
        int sleepers;
    }

    private final IdentityHashMap<Object, Monitor> inUse = new IdentityHashMap<>(4);
    private final Search search;
    private final RandomGenerator random;

    Monitors(Search search, RandomGenerator random) {
        this.search = search;
        this.random = random;
    }

    // On an actor

    /** Comes before an entry, and returns when the monitor is free. */
    void enter(Trial trial, Actor actor, Site site, Object object) {
        if (Thread.holdsLock(object)) return;
        actor.monitors.wanted = object;
        try {
            trial.switchAt(actor, site, object);
            if (holderOfWanted(actor) != null) trial.unwinding.beforeJdkWait();
        } finally {
            actor.monitors.wanted = null;
        }
        actor.monitors.noteEntry(object);
    }

    /**
     * {@code Object.wait}. Only the real one can release the monitor. The kit ends it with an interrupt, which makes the
     * thread ready at once, where a real notification would go through a thread of the JVM's.
     */
    @SuppressWarnings("WaitNotInLoop")
    void await(Actor actor, Object object, long millis) throws InterruptedException {
        Holdings own = actor.monitors;
        own.entered.removeIf(entered -> entered == object);
        own.check();
        own.wanted = object;
        own.inWait = true;
        Monitor monitor = monitorOf(object);
        monitor.waiters.add(actor);
        monitor.sleepers++;
        try {
            object.wait(millis);
            if (own.interruptedByKit) Thread.interrupted(); // the JDK's own code has notified it too
        } catch (InterruptedException e) {
            if (!own.notified) throw e;
            if (!own.interruptedByKit) actor.thread().interrupt(); // throwing would lose the notification
        } finally {
            monitor.sleepers--;
            if (!own.notified) monitor.waiters.remove(actor);
            own.wanted = null;
            own.inWait = own.notified = own.interruptedByKit = false;
            own.noteEntry(object);
        }
    }

    /** Notifies every waiter, or one that the seed chooses. False if the kit knows of none. */
    boolean signal(Object object, boolean all) {
        Monitor monitor = inUse.get(object);
        if (monitor == null || monitor.sleepers == 0) return false;
        while (!monitor.waiters.isEmpty()) {
            Actor waiter = monitor.waiters.remove(all ? 0 : random.nextInt(monitor.waiters.size()));
            waiter.monitors.notified = true;
            search.add(waiter);
            if (!all) break;
        }
        return true;
    }

    // On the M

    @Nullable
    Actor holderOfWanted(Actor actor) {
        Monitor monitor = actor.monitors.wanted == null ? null : inUse.get(actor.monitors.wanted);
        return monitor == null || monitor.holder == actor ? null : monitor.holder;
    }

    /** True if the actor wants a monitor that another holds. It returns to the search when that is released. */
    boolean holdBack(Actor actor) {
        Object wanted = actor.monitors.wanted;
        return wanted != null
                && holderOfWanted(actor) != null
                && monitorOf(wanted).heldBack.add(actor);
    }

    /** Makes a notified actor runnable. */
    void endWait(Actor actor) {
        actor.monitors.interruptedByKit = true;
        actor.thread().interrupt();
    }

    /** Tells the others what an actor holds after a step. If it left the M unannounced, that is left to the JVM. */
    void publish(Actor actor) {
        Holdings own = actor.monitors;
        if (!own.checked || actor.ended) own.entered.clear();
        own.checked = false;
        if (own.entered.isEmpty() && own.published.isEmpty()) return;
        for (Object object : own.published) {
            if (!containsSame(own.entered, object)) release(object);
        }
        own.published.clear();
        for (Object object : own.entered) {
            monitorOf(object).holder = actor;
            own.published.add(object);
        }
    }

    private void release(Object object) {
        Monitor monitor = monitorOf(object);
        monitor.holder = null;
        monitor.heldBack.forEach(search::add);
        monitor.heldBack.clear();
        if (monitor.sleepers == 0) inUse.remove(object);
    }

    private Monitor monitorOf(Object object) {
        return inUse.computeIfAbsent(object, _ -> new Monitor());
    }

    private static boolean containsSame(List<Object> objects, Object sought) {
        for (Object object : objects) {
            if (object == sought) return true;
        }
        return false;
    }
}
