package dev.gosched.internal.os;

/** The operating system. Linux offers more than the JDK's own interfaces do; every other system gets the portable form. */
public interface Os {
    @SuppressWarnings("ClassInitializationDeadlock") // nothing else makes a Linux
    Os CURRENT = System.getProperty("os.name").equals("Linux") && OsKind.chosen() == OsKind.NATIVE
            ? new Linux()
            : new Os() {};

    /** The calling platform thread. */
    default OsThread currentThread() {
        return new OsThread();
    }

    /** Whether an {@link Epoll} can be made. */
    default boolean hasEpoll() {
        return false;
    }

    /** Prepares {@link #fenceAllThreads}, which is slow. False if there is no such fence. */
    default boolean linkProcessFence() {
        return false;
    }

    /** Runs a full memory fence on every thread of the process. False if the system refused. */
    default boolean fenceAllThreads() {
        return false;
    }
}
