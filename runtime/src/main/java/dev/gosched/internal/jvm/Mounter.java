package dev.gosched.internal.jvm;

/** Runs a virtual thread on the calling carrier until it next leaves. */
interface Mounter {
    Mounter INSTANCE = (Mounter) Jdk.privilegedInstance("PrivilegedMounter");

    void run(Thread carrier, VThread handle) throws Throwable;
}
