package dev.gosched.internal.scope;

import dev.gosched.internal.group.Groups;
import dev.gosched.internal.sched.Caller;
import dev.gosched.internal.sched.Goroutine;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A goroutine that belongs to a {@link Scope}, which cancels it and hears of its failure. */
public abstract class ScopedGoroutine extends Goroutine {
    final Scope scope;

    /** Its place in the scope's lists, while it runs. */
    Members.@Nullable Member member;

    /** It belongs to the CPU group of the caller. */
    @SuppressWarnings("this-escape")
    protected ScopedGoroutine(Scope scope) {
        this.scope = scope;
        if (Groups.areInUse()) setGroup(Caller.group());
    }

    /** The goroutine's code. */
    protected abstract void runBody() throws Throwable;

    @Override
    protected void start(Thread own) {
        member = new Members.Member(own);
        Scope.THREADS.start(own);
    }

    @Override
    protected final void run() {
        Members.Member own = Objects.requireNonNull(member);
        try {
            scope.admit(own);
            runBody();
        } catch (Throwable failure) {
            scope.failed(failure); // if this fails too, the JDK reports that
        } finally {
            own.end();
            member = null;
        }
    }
}
