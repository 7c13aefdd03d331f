package dev.gosched.internal.observe;

import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.scope.Scope;
import org.jspecify.annotations.Nullable;

/**
 * A call of {@code Go.run}, as {@link DeadlockWatch} sees it. The watch finds it through its goroutines, so a run that
 * waits costs nothing.
 */
public abstract class WatchedRun {
    /** The scope of its caller. */
    final Scope enclosing = Scope.current();

    // The caller's only reference to the scope. The eager check clears it, to see whether anything else has one.
    private volatile @Nullable Members members;
    private volatile boolean cancelled;

    /** How many looks in a row have found all of its goroutines waiting. Only the watch uses it. */
    long quietLooks;

    protected WatchedRun() {}

    /** Called on a goroutine of the run when it ends by throwing. */
    protected abstract void failed(Throwable failure);

    /** Called on the watch's thread when nothing can wake any goroutine of the run. */
    protected abstract void deadlocked(String dump);

    /** Makes the run's scope. The caller must not hold on to it while it waits. */
    protected final Scope open() {
        Members opened = new Members();
        members = opened;
        return opened;
    }

    protected final boolean isCancelled() {
        return cancelled;
    }

    /** Interrupts the run's goroutines. If the scope is hidden just now, {@link #restore} does. */
    protected final void cancel() {
        cancelled = true;
        Members current = members;
        if (current != null) current.end();
    }

    /** The run that the fiber's goroutine belongs to, unless that is ending. */
    static @Nullable WatchedRun of(Fiber fiber) {
        return Scope.of(fiber.goroutine()) instanceof Members scope && !scope.isCancelled() ? scope.run() : null;
    }

    final @Nullable Scope scope() {
        return members;
    }

    final void hide() {
        members = null;
    }

    final void restore(Scope scope) {
        members = (Members) scope;
        if (cancelled) cancel();
    }

    private final class Members extends Scope {
        @Override
        public void failed(Throwable failure) {
            WatchedRun.this.failed(failure);
        }

        WatchedRun run() {
            return WatchedRun.this;
        }

        void end() {
            cancel();
        }
    }
}
