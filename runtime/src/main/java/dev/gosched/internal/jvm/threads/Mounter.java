package dev.gosched.internal.jvm.threads;

import dev.gosched.internal.jvm.Jdk;

/** Switches the calling carrier to claimed virtual threads, and back. */
interface Mounter {
    Mounter INSTANCE = (Mounter) Jdk.privilegedInstance(Mounter.class, "PrivilegedMounter");

    /** Runs those that the carrier picks, until it picks none. */
    void run(Carrier carrier) throws Throwable;

    /** Runs one, until it leaves. */
    void switchTo(VThread handle, Thread carrier) throws Throwable;

    /** For the virtual thread: returns true once it has been switched to again, or false at once if it is pinned. */
    boolean leave(Object thread) throws Throwable;

    /**
     * The same, a little slower. The JVM restores the top two frames of a stack together, and while one of them is
     * interpreted, as the caller of a hot loop often is, every switch takes its slow path. One more frame breaks that spell.
     */
    boolean leaveFromOwnFrame(Object thread) throws Throwable;
}
