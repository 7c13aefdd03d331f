package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.ThreadListing;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Goroutines that are cancelled together and whose failures go to one place. A G passes its scope on to those it spawns.
 *
 * <p>A scope lists fibers, not Gs, so spawning writes nothing shared: a G that has not started finds out about a
 * cancellation when it does. The lists are also what keeps a parked thread alive and shows it in thread dumps.
 */
public class Scope {
    private static final int STRIPES =
            Integer.highestOneBit(2 * Runtime.getRuntime().availableProcessors() - 1);
    static final Set<Scope> OPEN = ConcurrentHashMap.newKeySet();

    /** Of goroutines that belong to nothing. It also lists the fibers of cancelled scopes. */
    public static final Scope ROOT = new Scope();

    static final ThreadListing THREADS =
            new ThreadListing("gosched", () -> allFibers().stream().map(Fiber::thread));

    private final AtomicReferenceArray<FiberList> stripes = new AtomicReferenceArray<>(STRIPES);
    private volatile boolean cancelled;

    /** Whoever makes a scope must cancel it in the end, or it is never collected. */
    @SuppressWarnings("this-escape")
    protected Scope() {
        stripes.set(0, new FiberList());
        OPEN.add(this);
    }

    /** The scope of the calling goroutine; the root for any other thread. */
    public static Scope current() {
        Fiber fiber = Fiber.current();
        return fiber == null ? ROOT : fiber.goroutine().scope;
    }

    /** The fibers that gosched made. */
    public static List<Fiber> allFibers() {
        List<Fiber> fibers = new ArrayList<>();
        for (Scope scope : OPEN) fibers.addAll(scope.fibers());
        return fibers;
    }

    public final List<Fiber> fibers() {
        List<Fiber> fibers = new ArrayList<>();
        for (int i = 0; i < STRIPES; i++) {
            FiberList list = stripes.get(i);
            if (list != null) list.copyTo(fibers);
        }
        return fibers;
    }

    /** Called on a goroutine's own thread when it ends by throwing. */
    public void failed(Throwable failure) {
        Uncaught.report(failure);
    }

    public final boolean isCancelled() {
        return cancelled;
    }

    /** Interrupts every goroutine of the scope, once; those that start later start interrupted. */
    protected final void cancel() {
        cancelled = true; // before the lists are read: a fiber joins a list and then reads this
        for (int i = 0; i < STRIPES; i++) {
            FiberList list = stripes.get(i);
            for (Fiber fiber; list != null && (fiber = list.first()) != null; ) fiber.evictFrom(list);
        }
        OPEN.remove(this);
    }

    /** The list for fibers that run on the calling M, so that Ms seldom share one. */
    final FiberList localList() {
        Machine m = Machine.current();
        Processor p = m == null ? null : m.processor();
        int stripe = p == null ? 0 : p.id() & (STRIPES - 1);
        try {
            if (stripes.get(stripe) == null) stripes.compareAndSet(stripe, null, new FiberList());
            return stripes.get(stripe);
        } catch (OutOfMemoryError e) {
            return stripes.get(0);
        }
    }
}
