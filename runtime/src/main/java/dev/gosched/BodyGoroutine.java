package dev.gosched;

import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Scope;
import dev.gosched.internal.sched.Wrapper;

/** A goroutine that runs a {@link Body}. */
final class BodyGoroutine extends Goroutine {
    private final Body body;

    BodyGoroutine(Scope scope, Body body) {
        super(scope);
        this.body = body;
    }

    @Override
    protected void run() throws Throwable {
        body.run();
    }

    @Override
    public Class<?> origin() {
        return Wrapper.originOf(body);
    }
}
