package dev.gosched;

import dev.gosched.internal.scope.Scope;
import dev.gosched.internal.scope.ScopedGoroutine;
import dev.gosched.internal.scope.Wrapper;

/** A goroutine that runs a {@link Body}. */
final class BodyGoroutine extends ScopedGoroutine {
    private final Body body;

    BodyGoroutine(Scope scope, Body body) {
        super(scope);
        this.body = body;
    }

    @Override
    protected void runBody() throws Throwable {
        body.run();
    }

    @Override
    public Class<?> origin() {
        return Wrapper.originOf(body);
    }
}
