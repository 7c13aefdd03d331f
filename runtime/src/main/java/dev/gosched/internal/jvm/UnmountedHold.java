package dev.gosched.internal.jvm;

import static dev.gosched.internal.jvm.Jdk.UNSAFE;
import static dev.gosched.internal.jvm.VirtualThreads.STATE;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps an unmounted virtual thread from being mounted, by the mark that the JDK sets while it reads such a stack. */
public final class UnmountedHold {
    private static final int SUSPENDED = VirtualThreads.constant("SUSPENDED");
    private static final Set<Integer> UNMOUNTED = Stream.of(
                    "PARKED", "TIMED_PARKED", "UNPARKED", "YIELDED", "BLOCKED", "UNBLOCKED", "WAIT", "TIMED_WAIT")
            .map(VirtualThreads::constant)
            .collect(Collectors.toUnmodifiableSet());

    private UnmountedHold() {}

    /** Returns what ends the hold, or null if the thread is mounted, on its way in or out, or held already. */
    @SuppressWarnings("ReturnValueIgnored")
    public static @Nullable Runnable tryHold(Thread thread) {
        int state = UNSAFE.getIntVolatile(thread, STATE);
        Runnable release = () -> {
            UNSAFE.putIntVolatile(thread, STATE, state);
            thread.getStackTrace(); // ends a hold of its own by making up for any wake-up that a hold turned away
        };
        return UNMOUNTED.contains(state) && UNSAFE.compareAndSetInt(thread, STATE, state, state | SUSPENDED)
                ? release
                : null;
    }
}
