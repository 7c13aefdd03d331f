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
     * Like {@link #leave}, but adds a compiled frame. HotSpot restores the top two frames of a stack together, and is
     * slow while either is interpreted, as the caller of a hot loop often is. The extra frame puts the stack back on
     * the fast path, so one switch in 64 uses this method.
     */
    boolean leaveFromOwnFrame(Object thread) throws Throwable;
}
