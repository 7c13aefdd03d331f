package dev.gosched;

import dev.gosched.internal.scope.Scope;
import dev.gosched.internal.scope.ScopedGoroutine;
import dev.gosched.internal.scope.Supervised;
import dev.gosched.internal.scope.Wrapper;

/** A goroutine that runs a {@link Body} and tells how it ended. */
final class SupervisedGoroutine extends ScopedGoroutine {
    private final Body body;
    private final Supervised supervised;

    SupervisedGoroutine(Scope scope, Body body, Supervised supervised) {
        super(scope);
        this.body = body;
        this.supervised = supervised;
    }

    @Override
    protected void start(Thread own) {
        supervised.prepare(own);
        super.start(own);
    }

    @Override
    protected void runBody() {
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
