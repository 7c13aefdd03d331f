package dev.gosched;

import dev.gosched.internal.jvm.Outsiders;
import dev.gosched.internal.jvm.ServiceThreads;
import java.time.Duration;
import java.util.concurrent.CancellationException;

/** What {@link Context#onShutdown} returns. The JVM halts when its hooks end, so this one's waits for the program. */
final class ShutdownContext extends Context.Cancellable {
    // An exception that leaves main closes the context first, and is printed only afterwards.
    private static final Duration TIME_TO_UNWIND = Duration.ofSeconds(1);

    private final Channel<Thread> closer = new Channel<>(1);
    private final Thread hook = ServiceThreads.create(Outsiders.SHUTDOWN_CONTEXT_HOOK, this::holdShutdown);
    private final Duration grace;

    ShutdownContext(Duration grace) {
        super(Cancellation.under(null), null);
        this.grace = grace;
    }

    ShutdownContext install() {
        try {
            Runtime.getRuntime().addShutdownHook(hook);
        } catch (IllegalStateException shuttingDown) {
            announce();
        }
        return this;
    }

    @Override
    public void close() {
        cancel();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException shuttingDown) {
            closer.trySend(Thread.currentThread());
        }
    }

    private void announce() {
        cancel(new CancellationException("the JVM is shutting down"));
    }

    private void holdShutdown() {
        announce();
        Thread closing = closer.tryReceive(grace);
        if (closing == null) return;
        try {
            closing.join(TIME_TO_UNWIND);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
