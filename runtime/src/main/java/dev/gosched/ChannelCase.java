package dev.gosched;

import dev.gosched.internal.wait.WaitLock;
import dev.gosched.internal.wait.WaitNode;
import dev.gosched.internal.wait.WaitQueue;
import org.jspecify.annotations.Nullable;

/** A send or a receive, in the steps into which {@link Select} takes it apart. To a select, the channel is only a lock. */
abstract class ChannelCase<C extends WaitLock> extends Case {
    final C channel;

    ChannelCase(C channel) {
        this.channel = channel;
    }

    /** A hint without the channel's lock. With it, false is certain. */
    abstract boolean looksReady();

    /** Whether it waits only for a close, so that once it is ready it stays so. */
    boolean isSignal() {
        return false;
    }

    /** True only if it was not ready at one instant of the call, which takes no lock. For a signal, false is certain too. */
    boolean isSurelyNotReady() {
        return false;
    }

    /** The whole operation, if it needs no wait. Takes the lock itself. */
    abstract boolean tryNow();

    /** Where the case waits. */
    abstract WaitQueue queue();

    /** With the lock. */
    abstract void join(WaitNode node);

    /** Another case won, and this one has left its queue. */
    void withdrawn() {}

    /** Takes what a waker gave the case's node. */
    abstract void finish(@Nullable Object item);
}
