package dev.gosched.internal.sched;

import org.jspecify.annotations.Nullable;

/** A G: a small record of work to do. It has no stack until it first runs and gets a {@link Fiber}. */
public abstract class Goroutine {
    final Scope scope;
    long id;

    /** Set once, when it starts. It stays set, so a stale queue entry cannot start the G again. */
    @Nullable
    Fiber fiber;

    protected Goroutine(Scope scope) {
        this.scope = scope;
    }

    /** Called once, on the G's thread. */
    protected abstract void run() throws Throwable;

    /** Unique within its scheduler, from 1. */
    public final long id() {
        return id;
    }

    /** The class of the user's code that it runs, or null if it stands for a plain virtual thread. For observers. */
    public @Nullable Class<?> origin() {
        return null;
    }

    public final Scope scope() {
        return scope;
    }

    public final @Nullable Fiber fiber() {
        return fiber;
    }
}
