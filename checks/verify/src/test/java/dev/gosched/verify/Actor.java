package dev.gosched.verify;

import org.jspecify.annotations.Nullable;

/**
 * A thread of a scenario. Lincheck lets {@code LockSupport.park} return for no reason, which would hide a lost wake-up, so
 * an actor parks on a monitor, where the loss is a deadlock.
 */
public final class Actor extends Thread {
    private final Runnable script;
    private final Object monitor = new Object();
    private boolean permit;
    private @Nullable RuntimeException failure;
    volatile boolean cancelled;

    private Actor(Runnable script) {
        this.script = script;
    }

    public static Actor start(Runnable script) {
        var actor = new Actor(script);
        ((Thread) actor).start();
        return actor;
    }

    /** Runs the scripts side by side, to their ends. */
    public static void runAll(Runnable... scripts) {
        var actors = new Actor[scripts.length];
        for (int i = 0; i < scripts.length; i++) actors[i] = start(scripts[i]);
        for (Actor actor : actors) actor.finish();
    }

    @Override
    public void run() {
        try {
            script.run();
        } catch (RuntimeException e) {
            failure = e;
        }
    }

    /** Waits for its end, and throws what it threw. */
    public void finish() {
        Thread thread = this; // Lincheck recognises a join only by this type
        try {
            thread.join();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        if (failure != null) throw failure;
    }

    /** An interrupt, as the woven runtime sees it. */
    public void cancel() {
        cancelled = true;
        unpark();
    }

    void park() {
        synchronized (monitor) {
            try {
                while (!permit) monitor.wait();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
            permit = false;
        }
    }

    void unpark() {
        synchronized (monitor) {
            permit = true;
            monitor.notifyAll();
        }
    }
}
