package dev.gosched.internal.scope;

import dev.gosched.internal.jvm.threads.ThreadListing;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Goroutines that are cancelled together and whose failures go to one place. A G passes its scope on to those it
 * spawns.
 *
 * <p>A scope lists a G only once it has started, so spawning writes to no shared memory. A G checks for cancellation as
 * it starts. The lists also keep parked threads reachable, and show them in thread dumps.
 */
public class Scope {
    private static final int STRIPES =
            Integer.highestOneBit(2 * Runtime.getRuntime().availableProcessors() - 1);

    private static final Set<Scope> OPEN = ConcurrentHashMap.newKeySet();

    /** The scope of goroutines that have no other. The goroutines of cancelled scopes move to its lists. */
    public static final Scope ROOT = new Scope();

    static final ThreadListing THREADS =
            new ThreadListing("gosched", () -> allFibers().stream().map(Fiber::thread));

    private final AtomicReferenceArray<Members> stripes = new AtomicReferenceArray<>(STRIPES);
    private volatile boolean cancelled;

    /** Whoever makes a scope must cancel it in the end, or it is never collected. */
    @SuppressWarnings("this-escape")
    protected Scope() {
        stripes.set(0, new Members());
        OPEN.add(this);
    }

    /** The scope of the calling goroutine; the root for any other thread. */
    public static Scope current() {
        Fiber fiber = Fiber.current();
        return fiber == null ? ROOT : of(fiber.goroutine());
    }

    public static Scope of(Goroutine g) {
        return g instanceof ScopedGoroutine scoped ? scoped.scope : ROOT;
    }

    /** The fibers that gosched made, as opposed to those that it adopted. */
    public static List<Fiber> allFibers() {
        List<Fiber> fibers = new ArrayList<>();
        for (Scope scope : OPEN) {
            for (int i = 0; i < STRIPES; i++) {
                Members list = scope.stripes.get(i);
                if (list != null) list.copyTo(fibers);
            }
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
        // Set before reading the lists, since a starting goroutine creates its list and then reads this.
        cancelled = true;
        for (int i = 0; i < STRIPES; i++) {
            Members list = stripes.get(i);
            if (list != null) list.close(ROOT.localList());
        }
        OPEN.remove(this);
    }

    /** Lists the calling goroutine, which is starting. */
    final void admit(Members.Member member) {
        Members list = localList();
        if (!cancelled && list.add(member)) return;
        ROOT.localList().add(member);
        Thread.currentThread().interrupt();
    }

    /** Removes this scope from the set that keeps it reachable, for a leak check, or puts it back. */
    public final void setHidden(boolean hidden) {
        if (hidden) OPEN.remove(this);
        else OPEN.add(this);
        if (!hidden && cancelled) cancel();
    }

    /** Hides or restores one goroutine. If its scope was cancelled meanwhile, it is interrupted when it is restored. */
    public static void setHidden(Goroutine g, boolean hidden) {
        if (!(g instanceof ScopedGoroutine scoped) || scoped.member == null) return;
        scoped.member.setHidden(hidden);
        if (!hidden && scoped.scope.cancelled) scoped.scope.cancel();
    }

    private Members localList() {
        Machine m = Machine.current();
        Processor p = m == null ? null : m.processor();
        int stripe = p == null ? 0 : p.id() & (STRIPES - 1);
        try {
            if (stripes.get(stripe) == null) stripes.compareAndSet(stripe, null, new Members());
            return stripes.get(stripe);
        } catch (OutOfMemoryError e) {
            return stripes.get(0);
        }
    }
}
