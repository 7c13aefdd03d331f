package dev.gosched.internal.jvm;

/** Switches the calling carrier to claimed virtual threads, and back. */
interface Mounter {
    Mounter INSTANCE = (Mounter) Jdk.privilegedInstance("PrivilegedMounter");

    /** Runs those that the carrier picks, until it picks none. */
    void run(Carrier carrier) throws Throwable;

    /** Runs one, until it leaves. */
    void switchTo(VThread handle, Thread carrier) throws Throwable;

    /** For the virtual thread: returns true once it has been switched to again, or false at once if it is pinned. */
    boolean leave();
}
