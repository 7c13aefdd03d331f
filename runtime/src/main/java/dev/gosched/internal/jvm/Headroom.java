package dev.gosched.internal.jvm;

/** A class that runs out of memory as it is initialised stays broken, so our own threads put that off on a full heap. */
public final class Headroom {
    private static final long BYTES = 2 << 20;

    private Headroom() {}

    public static boolean allowsNewClasses() {
        Runtime heap = Runtime.getRuntime();
        return heap.maxMemory() - heap.totalMemory() + heap.freeMemory() > BYTES;
    }
}
