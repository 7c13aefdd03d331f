package dev.gosched.internal.jvm.threads;

import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.internal.jvm.StackRoom;
import org.jspecify.annotations.Nullable;

/** Looks up all that a switch needs from the JDK. That is a third of start-up time, so it runs on another thread. */
public final class Preflight implements Runnable {
    // Guarded by this. A class that failed to initialise gives the reason only once.
    private @Nullable LinkageError failure;

    private Preflight() {}

    public static Preflight begin() {
        Jdk.check();
        Preflight preflight = new Preflight();
        ServiceThreads.tryStart(ServiceThreads.create("gosched-preflight", preflight)); // or else finish does it all
        return preflight;
    }

    /** Throws {@link UnsupportedJvmError} if the JDK lacks anything. */
    public void finish() {
        StackRoom.check();
        synchronized (this) {
            run();
            if (failure != null) throw failure;
        }
    }

    @Override
    public synchronized void run() {
        try {
            if (failure != null) return;
            Jdk.UNSAFE.ensureClassInitialized(VirtualThreads.class);
            Jdk.UNSAFE.ensureClassInitialized(Mounter.class);
        } catch (LinkageError e) {
            failure = e;
        }
    }
}
