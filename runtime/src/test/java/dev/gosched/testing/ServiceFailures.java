package dev.gosched.testing;

import dev.gosched.internal.jvm.ServiceThreads;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Fails a test during which one of the runtime's own threads failed, as it does on an illegal change of state. JUnit loads
 * this as a service, for every test.
 */
public final class ServiceFailures implements AfterEachCallback {
    @Override
    public void afterEach(ExtensionContext context) {
        Throwable failure = ServiceThreads.takeLastFailure();
        if (failure != null) throw new AssertionError("a thread of the runtime failed", failure);
    }
}
