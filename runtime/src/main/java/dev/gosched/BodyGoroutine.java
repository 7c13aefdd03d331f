package dev.gosched;

import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Scope;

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
}
