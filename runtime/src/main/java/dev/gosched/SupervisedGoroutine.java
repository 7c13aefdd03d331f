package dev.gosched;

import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Scope;
import dev.gosched.internal.sched.Supervised;
import dev.gosched.internal.sched.Wrapper;

/** A goroutine that runs a {@link Body} and tells how it ended. */
final class SupervisedGoroutine extends Goroutine {
    private final Body body;
    private final Supervised supervised;

    SupervisedGoroutine(Scope scope, Body body, Supervised supervised) {
        super(scope);
        this.body = body;
        this.supervised = supervised;
    }

    @Override
    protected void run() {
        Throwable failure = null;
        try {
            body.run();
        } catch (Throwable thrown) {
            failure = thrown;
        }
        supervised.ended(failure);
    }

    @Override
    public Class<?> origin() {
        return Wrapper.originOf(body);
    }
}
