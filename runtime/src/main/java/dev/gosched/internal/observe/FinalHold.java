package dev.gosched.internal.observe;

import dev.gosched.internal.jvm.Backoff;
import dev.gosched.internal.jvm.Jdk;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;

/**
 * Holds an object without making it reachable, and can always give it back. A collection clears the weak references to
 * whatever only that object refers to, but frees none of it. This uses the JDK's {@code FinalReference} with no
 * finalizer thread, so it also works where finalization is disabled.
 */
final class FinalHold<T> {
    private static final MethodHandle NEW_FINAL_REFERENCE =
            Jdk.constructor(Jdk.type("java.lang.ref.FinalReference"), Object.class, ReferenceQueue.class);

    private final ReferenceQueue<T> queue = new ReferenceQueue<>();
    private final WeakReference<T> beforeCollection;
    private final Reference<T> afterCollection;

    @SuppressWarnings("unchecked")
    FinalHold(T object) {
        beforeCollection = new WeakReference<>(object);
        try {
            Object reference = NEW_FINAL_REFERENCE.invokeExact((Object) object, (Object) queue);
            afterCollection = (Reference<T>) reference;
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
    }

    /** Call it once. */
    @SuppressWarnings("NullAway") // a final reference keeps its object when it is queued
    T recover() {
        T object = beforeCollection.get();
        if (object != null) return object;
        // The collection that cleared the weak reference has also found the final one, which will soon be queued.
        for (int attempts = 0; queue.poll() == null; attempts++) Backoff.pause(attempts);
        return afterCollection.get();
    }
}
