package dev.gosched.testkit.internal.rewrite;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.MethodModel;
import java.lang.classfile.TypeKind;
import java.lang.reflect.AccessFlag;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Code to put at the start of some methods of a class of the JDK. */
record Prologue(String type, String description, Predicate<MethodModel> methods, Consumer<CodeBuilder> code) {
    private static final String THREAD = "java.lang.Thread";
    private static final String LOCK_SUPPORT = "java.util.concurrent.locks.LockSupport";
    private static final String FORK_JOIN_POOL = "java.util.concurrent.ForkJoinPool";
    private static final String LOCAL_RANDOM = "java.util.concurrent.ThreadLocalRandom";

    // The JVM's common pool ignores these, and so they must not reach the pool that takes its place.
    private static final Set<String> LIFE_CYCLE =
            Set.of("shutdown", "shutdownNow", "close", "awaitTermination", "<init>");

    /** In the order in which they run, where a method has several. */
    static final List<Prologue> ALL = List.of(
            in("java.time.Clock", "currentInstant", answering("instant")),
            in("java.lang.Math", "random", answering("randomDouble")),
            in("java.util.Random", "seedUniquifier", answering("randomLong")),
            in(LOCAL_RANDOM, "nextSeed", answering("randomLong")),
            in(LOCAL_RANDOM, "nextSecondarySeed", answering("randomInt")),
            in(LOCAL_RANDOM, "getProbe", answering("probe")),
            in("java.util.stream.AbstractTask", "getLeafTarget", answering("leafTarget")),
            in(THREAD, "isAlive|isInterrupted|getState|getStackTrace", replacingFirst("standIn")),
            in(THREAD, "join", replacingFirst("joined")),
            in(THREAD, "interrupt", returningIf("interruptStandIn", 0)),
            in(THREAD, "yield", calling("beforeYield")),
            in(THREAD, "sleep", calling("beforePark")),
            in("java.lang.ThreadGroup", "uncaughtException", returningIf("uncaught", 2)),
            in(LOCK_SUPPORT, "park|parkNanos|parkUntil", calling("beforePark")),
            in(LOCK_SUPPORT, "unpark|getBlocker", replacingFirst("standIn")),
            new Prologue(FORK_JOIN_POOL, "the methods that callers use", Prologue::usesPool, replacingFirst("pool")),
            in(FORK_JOIN_POOL, "poolSubmit|externalSubmit|scheduleDelayedTask", showingThis("submitting")),
            in("java.util.concurrent.ThreadPoolExecutor", "execute", showingThis("submitting")),
            in("java.util.concurrent.ScheduledThreadPoolExecutor", "delayedExecute", showingThis("submitting")),
            in("java.util.Timer", "sched", showingThis("submitting")),
            in("java.lang.ProcessBuilder", "start", calling("beforeIo")),
            in("sun.nio.ch.NioSocketImpl", "accept|connect|read", calling("beforeIo")),
            in("sun.nio.ch.SocketChannelImpl", "connect|read|blockingConnect|blockingRead", calling("beforeIo")),
            in("sun.nio.ch.ServerSocketChannelImpl", "accept|blockingAccept", calling("beforeIo")),
            in("sun.nio.ch.DatagramChannelImpl", "receive|read|blockingReceive", calling("beforeIo")),
            in("sun.nio.ch.SelectorImpl", "select", calling("beforeIo")),
            in("sun.nio.ch.Poller", "poll", calling("beforeIo")));

    private static Prologue in(String type, String names, Consumer<CodeBuilder> code) {
        Set<String> all = Set.of(names.split("\\|", -1));
        return new Prologue(
                type, names, method -> all.contains(method.methodName().stringValue()), code);
    }

    private static boolean usesPool(MethodModel method) {
        return method.flags().has(AccessFlag.PUBLIC)
                && !method.flags().has(AccessFlag.STATIC)
                && !LIFE_CYCLE.contains(method.methodName().stringValue());
    }

    private static Consumer<CodeBuilder> calling(String hook) {
        return code -> Bridge.call(code, hook);
    }

    private static Consumer<CodeBuilder> showingThis(String hook) {
        return code -> Bridge.call(code.aload(0), hook);
    }

    /** Replaces {@code this}, or the first argument of a static method, by what the hook makes of it. */
    private static Consumer<CodeBuilder> replacingFirst(String hook) {
        return code -> Bridge.call(code.aload(0), hook).astore(0);
    }

    /** Inside a simulation, returns the hook's result. */
    private static Consumer<CodeBuilder> answering(String hook) {
        TypeKind result = TypeKind.from(Bridge.typeOf(hook).returnType());
        return code -> Bridge.call(code, "isSimulated")
                .ifThen(then -> Bridge.call(then, hook).return_(result));
    }

    /** Shows the hook a local variable, and returns if the hook has done the method's work. */
    private static Consumer<CodeBuilder> returningIf(String hook, int slot) {
        return code -> Bridge.call(code.aload(slot), hook).ifThen(CodeBuilder::return_);
    }
}
