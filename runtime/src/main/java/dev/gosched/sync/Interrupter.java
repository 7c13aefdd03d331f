package dev.gosched.sync;

import dev.gosched.Context;
import dev.gosched.internal.sched.WaitLock;
import org.jspecify.annotations.Nullable;

/** The threads to interrupt when a context is done. Each is interrupted once, and never after it has left. */
final class Interrupter extends WaitLock {
    private @Nullable Entry first;

    /** One thread's stay. Its monitor is used only once the interrupts have begun. */
    static class Entry {
        private @Nullable Thread thread;
        private @Nullable Entry previous;
        private @Nullable Entry next;
    }

    /** Lists the calling thread, or interrupts it if that is too late. */
    void enter(Entry entry, Context context) {
        lock();
        boolean late = context.isDone();
        if (!late) {
            entry.thread = Thread.currentThread();
            entry.next = first;
            if (first != null) first.previous = entry;
            first = entry;
        }
        unlock();
        if (late) Thread.currentThread().interrupt();
    }

    /** Does no harm to an entry that never entered. */
    void leave(Entry entry) {
        lock();
        boolean wasListed = unlink(entry);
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
                if (entry.thread != null) entry.thread.interrupt();
            }
        }
    }

    private @Nullable Entry poll() {
        lock();
        Entry entry = first;
        if (entry != null) unlink(entry);
        unlock();
        return entry;
    }

    private boolean unlink(Entry entry) {
        if (first == entry) first = entry.next;
        else if (entry.previous != null) entry.previous.next = entry.next;
        else return false;
        if (entry.next != null) entry.next.previous = entry.previous;
        entry.previous = null;
        entry.next = null;
        return true;
    }
}
