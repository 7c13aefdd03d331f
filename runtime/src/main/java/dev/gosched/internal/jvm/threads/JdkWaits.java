package dev.gosched.internal.jvm.threads;

import static dev.gosched.internal.jvm.Jdk.UNSAFE;

import org.jspecify.annotations.Nullable;

/** Names a virtual thread's wait from its internal state, which is set earlier than {@code Thread.getState} tells. */
public final class JdkWaits {
    private static final @Nullable String[] BY_STATE = new String[256];

    static {
        name("park", "PARKING", "PARKED");
        name("sleep or timed park", "TIMED_PARKING", "TIMED_PARKED");
        name("synchronized", "BLOCKING", "BLOCKED", "UNBLOCKED");
        name("Object.wait", "WAITING", "WAIT", "TIMED_WAITING", "TIMED_WAIT");
    }

    private JdkWaits() {}

    private static void name(String words, String... states) {
        for (String state : states) BY_STATE[VirtualThreads.constant(state)] = words;
    }

    /** Null if the state tells of no wait. Equal words are the same object. */
    public static @Nullable String of(Thread virtual) {
        return BY_STATE[UNSAFE.getIntVolatile(virtual, VirtualThreads.STATE) & 0xFF];
    }
}
