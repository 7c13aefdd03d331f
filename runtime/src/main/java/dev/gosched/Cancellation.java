package dev.gosched;

import dev.gosched.internal.Assembly;
import dev.gosched.internal.queue.Handles;
import dev.gosched.internal.queue.Ring;
import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.Timeout;
import dev.gosched.internal.scope.Scope;
import dev.gosched.internal.wait.WaitNode;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Instant;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A node in the tree of contexts that can end. A node leaves its parent only once its whole subtree has ended, so the tree
 * itself records what remains of a cancellation: the walk needs no stack, and cancellations that overlap share the work.
 * No thread holds two of its locks.
 */
final class Cancellation extends Ring.Node {
    private static final VarHandle ORIGIN = Handles.field(MethodHandles.lookup(), "origin", Cancellation.class);

    private final @Nullable Cancellation parent;

    // Its lock guards this node, so that having a cause and being ready in a select are one step.
    private final Channel<Void> done = Channel.signal();

    /** The node at which the cancellation began, which holds the cause. Null while this one is live. */
    private volatile @Nullable Cancellation origin;

    private @Nullable Throwable cause;
    private boolean expired;
    private @Nullable Runnable action;
    private final Ring<Cancellation> children = new Ring<>();

    /** Its own or an ancestor's. Fixed before the node is shared. */
    private @Nullable Deadline deadline;

    private Cancellation(@Nullable Cancellation parent) {
        this.parent = parent;
        this.deadline = parent == null ? null : parent.deadline;
    }

    static Cancellation under(@Nullable Cancellation parent) {
        return new Cancellation(parent).link();
    }

    /** A node that runs a brief action of ours when it ends. */
    static Cancellation calling(@Nullable Cancellation parent, Runnable action) {
        Cancellation node = new Cancellation(parent);
        node.action = action;
        return node.link();
    }

    /** A node that ends after a delay, unless an ancestor's deadline comes first. */
    static Cancellation expiring(
            @Nullable Cancellation parent, long nanos, @Nullable Instant instant, @Nullable Throwable cause) {
        Cancellation node = new Cancellation(parent);
        Deadline own = node.new Deadline(nanos, instant, cause);
        if (node.deadline == null || !node.deadline.precedes(own)) node.deadline = own;
        node.link();
        if (nanos <= 0) node.endSubtree(node.end(node, cause, true));
        else if (node.deadline == own) own.start();
        return node;
    }

    Case onDone() {
        return done.onReceive();
    }

    boolean isDone() {
        return origin != null;
    }

    /** A default cause is made only if somebody asks, since most cancellations just tidy up. */
    @Nullable
    Throwable cause() {
        Cancellation first = origin;
        if (first == null) return null;
        Throwable known = first.offerCause(null);
        if (known != null) return known;
        return first.offerCause(
                first.expired
                        ? new TimeoutException("context deadline exceeded")
                        : new CancellationException("context canceled"));
    }

    private @Nullable Throwable offerCause(@Nullable Throwable offered) {
        done.lock();
        if (cause == null) cause = offered;
        Throwable kept = cause;
        done.unlock();
        return kept;
    }

    @Nullable
    Instant deadline() {
        return deadline == null ? null : deadline.instant();
    }

    void cancel(@Nullable Throwable cause) {
        endSubtree(end(this, cause, false));
    }

    /** Whether this call kept the action from running. */
    boolean withdrawAction() {
        done.lock();
        boolean wasPending = action != null;
        action = null;
        done.unlock();
        cancel(null);
        return wasPending;
    }

    /** Ends this node alone, if it is live, and returns its first child. It gains no children from now on. */
    private @Nullable Cancellation end(@Nullable Cancellation first, @Nullable Throwable given, boolean byDeadline) {
        done.lock();
        if (origin == null) {
            cause = given;
            expired = byDeadline;
            ORIGIN.setRelease(this, first);
            done.closed = true;
            if (deadline != null && deadline.owner() == this) deadline.disarm();
        }
        WaitNode waiting = done.receivers.claimAll();
        Runnable due = action;
        action = null;
        Cancellation child = children.first();
        done.unlock();
        WaitNode.completeAll(waiting, Channel.CLOSED);
        if (due != null) due.run();
        return child;
    }

    /** Ends the descendants of this node, which has ended, depth first, and unlinks each on the way back up. */
    @SuppressWarnings("NullAway") // a descendant has a parent
    private void endSubtree(@Nullable Cancellation child) {
        Cancellation node = this;
        while (true) {
            while (child != null) {
                Cancellation first = node.origin;
                node = child;
                child = node.end(first, null, false);
            }
            child = node.unlink();
            if (node == this) return;
            node = node.parent;
        }
    }

    private Cancellation link() {
        if (parent == null) return this;
        parent.done.lock();
        Cancellation first = parent.origin;
        if (first == null) parent.children.addFirst(this);
        parent.done.unlock();
        if (first != null) end(first, null, false);
        return this;
    }

    /** Leaves the parent, unless it has already, and returns the parent's first child. */
    private @Nullable Cancellation unlink() {
        if (parent == null) return null;
        parent.done.lock();
        parent.children.remove(this);
        Cancellation sibling = parent.children.first();
        parent.done.unlock();
        return sibling;
    }

    private final class Deadline extends Timeout {
        private final Scheduler scheduler = Assembly.current();
        private final long due;
        private final @Nullable Throwable causeOnExpiry;
        private @Nullable Instant instant;

        Deadline(long nanos, @Nullable Instant instant, @Nullable Throwable causeOnExpiry) {
            this.due = scheduler.after(nanos);
            this.instant = instant;
            this.causeOnExpiry = causeOnExpiry;
        }

        Cancellation owner() {
            return Cancellation.this;
        }

        /** Times on the clocks of different schedulers cannot be compared. */
        boolean precedes(Deadline other) {
            return scheduler == other.scheduler && due <= other.due;
        }

        void start() {
            done.lock();
            try {
                if (origin == null) arm(scheduler, due);
            } finally {
                done.unlock();
            }
        }

        Instant instant() {
            Clock clock = scheduler.clock();
            long left = due - clock.now();
            Instant estimate = clock.instant().plusNanos(left);
            done.lock();
            if (instant == null) instant = estimate;
            Instant kept = instant;
            done.unlock();
            return kept;
        }

        /** A subtree may be of any size, so it gets a goroutine. */
        @Override
        public void fire(long now) {
            Cancellation child = end(owner(), causeOnExpiry, true);
            if (child == null) unlink();
            else endLater(child);
        }

        private void endLater(Cancellation child) {
            try {
                scheduler.spawn(new BodyGoroutine(Scope.ROOT, () -> endSubtree(child)));
            } catch (OutOfMemoryError notStarted) {
                endSubtree(child);
            }
        }
    }
}
