package dev.gosched.internal.scope;

import dev.gosched.internal.jvm.threads.ThreadListing;
import dev.gosched.internal.queue.Handles;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Goroutines that are cancelled together and whose failures go to one place. A G passes its scope on to those it
 * spawns.
 *
 * <p>A scope lists a G only once it has started, so spawning writes to no shared memory. A G checks for cancellation as
 * it starts. The lists also keep parked threads reachable, and show them in thread dumps.
 */
public class Scope {
    private static final int MAX_LISTS = 256;
    private static final VarHandle LISTS = Handles.field(MethodHandles.lookup(), "lists", Members[].class);

    private static final Set<Scope> OPEN = ConcurrentHashMap.newKeySet();

    /** The scope of goroutines that have no other. The goroutines of cancelled scopes move to its lists. */
    public static final Scope ROOT = new Scope();

    static final ThreadListing THREADS =
            new ThreadListing("gosched", () -> allFibers().stream().map(Fiber::thread));

    // One for each P on which a member has started, so that Ps share no lock. The array is replaced, never changed.
    private volatile @Nullable Members[] lists = {new Members()};
    private volatile boolean cancelled;

    /** Whoever makes a scope must cancel it in the end, or it is never collected. */
    @SuppressWarnings("this-escape")
    protected Scope() {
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
            for (Members list : scope.lists) {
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
        for (Members list : lists) {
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
        if (!(g instanceof ScopedGoroutine scoped)) return;
        Members.Member member = scoped.member;
        if (member == null) return;
        member.setHidden(hidden);
        if (!hidden && scoped.scope.cancelled) scoped.scope.cancel();
    }

    private Members localList() {
        Machine m = Machine.current();
        Processor p = m == null ? null : m.processor();
        int index = p == null ? 0 : p.id() % MAX_LISTS;
        @Nullable Members[] known = lists;
        Members list = index < known.length ? known[index] : null;
        return list != null ? list : addList(index);
    }

    /** Falls back on the first list if there is no memory for another. */
    private Members addList(int index) {
        try {
            while (true) {
                @Nullable Members[] known = lists;
                @Nullable Members[] more = Arrays.copyOf(known, Math.max(known.length, index + 1));
                Members list = more[index];
                if (list != null) return list;
                more[index] = new Members();
                LISTS.compareAndSet(this, known, more);
            }
        } catch (OutOfMemoryError e) {
            return Objects.requireNonNull(lists[0]);
        }
    }
}
