package dev.gosched.sync;

import dev.gosched.Context;
import dev.gosched.internal.queue.Ring;
import dev.gosched.internal.wait.Interruption;
import dev.gosched.internal.wait.WaitLock;
import org.jspecify.annotations.Nullable;

/** The threads to interrupt when a context is done. Each is interrupted once, and never after it has left. */
final class Interrupter extends WaitLock {
    private final Ring<Entry> entries = new Ring<>();

    /** One thread's stay. Its monitor is used only once the interrupts have begun. */
    static class Entry extends Ring.Node {
        private @Nullable Thread thread;
    }

    /** Lists the calling thread, or interrupts it if that is too late. */
    void enter(Entry entry, Context context) {
        lock();
        boolean late = context.isDone();
        if (!late) {
            entry.thread = Thread.currentThread();
            entries.addFirst(entry);
        }
        unlock();
        if (late) Thread.currentThread().interrupt();
    }

    /** Does no harm to an entry that never entered. */
    void leave(Entry entry) {
        lock();
        boolean wasListed = entries.remove(entry);
        unlock();
        if (wasListed) return;
        synchronized (entry) {
            entry.thread = null;
        }
    }

    /** Called once the context is done. An interrupt may block, so it is made outside the lock. */
    void interruptAll() {
        for (Entry entry; (entry = poll()) != null; ) {
            synchronized (entry) {
                if (entry.thread != null) Interruption.interruptForGood(entry.thread);
            }
        }
    }

    private @Nullable Entry poll() {
        lock();
        Entry entry = entries.pollFirst();
        unlock();
        return entry;
    }
}
