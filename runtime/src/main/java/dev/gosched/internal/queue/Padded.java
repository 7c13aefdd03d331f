package dev.gosched.internal.queue;

/** Keeps a subclass's fields off the cache lines of whatever object the collector puts before it. */
@SuppressWarnings("unused")
public abstract class Padded {
    // The int fills the gap after the object's header, where the JVM would otherwise put a subclass's field.
    private int gap;
    private long p0, p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12, p13, p14;
}
