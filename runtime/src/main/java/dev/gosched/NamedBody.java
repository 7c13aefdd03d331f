package dev.gosched;

import dev.gosched.internal.scope.Wrapper;
import java.util.Objects;

/** A body that names its thread, which is where dumps, traces and reports of failures look for a goroutine's name. */
record NamedBody(String name, Body wrapped) implements Body, Wrapper {
    NamedBody {
        Objects.requireNonNull(name, "the name is null");
    }

    @Override
    public void run() throws Throwable {
        Thread.currentThread().setName(name);
        wrapped.run();
    }
}
