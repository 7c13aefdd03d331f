package dev.gosched.bench.workload;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** The least that a switch can cost on this JVM: resuming a bare continuation, which yields. */
public final class Floor {
    public void continuationSwitch(Run run) throws Throwable {
        int switches = run.n();
        Object continuation = Bare.CREATE.invokeExact((Runnable) () -> yieldTimes(switches));
        run.start();
        int resumed = 0;
        for (; !(boolean) Bare.IS_DONE.invokeExact(continuation); resumed++) {
            Bare.RUN.invokeExact(continuation);
        }
        run.stop(switches);
        run.check(switches + 1L, resumed);
    }

    private static void yieldTimes(int count) {
        try {
            for (int i = 0; i < count; i++) {
                Bare.YIELD.invokeExact();
            }
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    /** Constant handles, which compile to direct calls, to a class that only this case may reach. */
    private static final class Bare {
        static final MethodHandle CREATE;
        static final MethodHandle RUN;
        static final MethodHandle IS_DONE;
        static final MethodHandle YIELD;

        static {
            try {
                var lookup = MethodHandles.lookup();
                Class<?> type = Class.forName("jdk.internal.vm.Continuation");
                Class<?> scopeType = Class.forName("jdk.internal.vm.ContinuationScope");
                Object scope = scopeType.getConstructor(String.class).newInstance("floor");
                CREATE = lookup.findConstructor(type, methodType(void.class, scopeType, Runnable.class))
                        .bindTo(scope)
                        .asType(methodType(Object.class, Runnable.class));
                RUN = lookup.findVirtual(type, "run", methodType(void.class))
                        .asType(methodType(void.class, Object.class));
                IS_DONE = lookup.findVirtual(type, "isDone", methodType(boolean.class))
                        .asType(methodType(boolean.class, Object.class));
                YIELD = lookup.findStatic(type, "yield", methodType(boolean.class, scopeType))
                        .bindTo(scope)
                        .asType(methodType(void.class));
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("Cannot reach jdk.internal.vm.Continuation", e);
            }
        }
    }
}
