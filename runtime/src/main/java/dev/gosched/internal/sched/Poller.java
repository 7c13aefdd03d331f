package dev.gosched.internal.sched;

import java.util.concurrent.locks.LockSupport;

/** Wakes goroutines that wait for sockets. {@link #NONE} does nothing, and leaves them to the JDK's pollers. */
public interface Poller {
    Poller NONE = new Poller() {};

    /** Whether an idle M should wait for sockets. */
    default boolean isInUse() {
        return false;
    }

    default Session open(Thread thread) {
        return new Session(thread);
    }

    /** One platform thread's state for polling. Other threads may call only {@link #alert}. */
    class Session {
        protected final Thread thread;

        protected Session(Thread thread) {
            this.thread = thread;
        }

        /** Wakes the goroutines whose sockets are ready now. True if there may have been any. */
        public boolean poll() {
            return false;
        }

        /** Waits for at most that long, or until {@link #alert}. True if there are events to {@link #deliver}. */
        public boolean await(long nanos) {
            LockSupport.parkNanos(nanos);
            return false;
        }

        /** Wakes the goroutines that the last wait found ready. True if there were any. */
        public boolean deliver() {
            return false;
        }

        /** Ends the thread's current or next wait, here or in {@code LockSupport.park}. */
        public void alert() {
            LockSupport.unpark(thread);
        }

        public void close() {}
    }
}
