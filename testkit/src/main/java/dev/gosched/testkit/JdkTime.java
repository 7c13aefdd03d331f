package dev.gosched.testkit;

import static java.lang.constant.ConstantDescs.CD_long;

import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.sched.Director;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeElement;
import java.lang.classfile.MethodModel;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.invoke.MethodHandles;
import java.security.ProtectionDomain;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.jspecify.annotations.Nullable;

/**
 * Puts the JDK's timed waits on virtual time. Their timers reach the simulation by themselves, but on waking they ask
 * {@code System.nanoTime} how long is left, and would wait again. So in their classes that call is replaced by one that
 * gives a simulation's thread its virtual time, and any other thread the real time.
 */
final class JdkTime implements ClassFileTransformer {
    private static final List<String> WAITING_CLASSES = List.of(
            "java.lang.Thread",
            "java.lang.VirtualThread",
            "java.util.concurrent.AbstractExecutorService",
            "java.util.concurrent.CompletableFuture",
            "java.util.concurrent.CompletableFuture$Signaller",
            "java.util.concurrent.Exchanger",
            "java.util.concurrent.FutureTask",
            "java.util.concurrent.LinkedTransferQueue$DualNode",
            "java.util.concurrent.Phaser$QNode",
            "java.util.concurrent.ScheduledThreadPoolExecutor",
            "java.util.concurrent.ScheduledThreadPoolExecutor$ScheduledFutureTask",
            "java.util.concurrent.SubmissionPublisher$BufferedSubscription",
            "java.util.concurrent.ThreadPerTaskExecutor",
            "java.util.concurrent.locks.AbstractQueuedLongSynchronizer",
            "java.util.concurrent.locks.AbstractQueuedLongSynchronizer$ConditionObject",
            "java.util.concurrent.locks.AbstractQueuedSynchronizer",
            "java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject",
            "java.util.concurrent.locks.StampedLock");

    // The JDK cannot see our classes, so it finds the time in a field of a class of its own.
    private static final ClassDesc HOLDER = ClassDesc.of("java.lang.GoschedTime");
    private static final String FIELD = "source";
    private static final ClassDesc SOURCE = ClassDesc.of(LongSupplier.class.getName());

    private static boolean installed;

    private final Set<Class<?>> targets;
    private final Set<Class<?>> rewritten = ConcurrentHashMap.newKeySet();

    private JdkTime(Set<Class<?>> targets) {
        this.targets = targets;
    }

    static synchronized void install() {
        if (installed) return;
        Jdk.check();
        try {
            Instrumentation instrumentation = attach();
            LongSupplier source = JdkTime::nanoTime;
            var _ = source.getAsLong(); // loads what it needs now, and not in the middle of a park
            defineHolder(instrumentation).getField(FIELD).set(null, source);
            Set<Class<?>> targets = new HashSet<>();
            for (String name : WAITING_CLASSES) targets.add(Class.forName(name));
            new JdkTime(targets).applyTo(instrumentation);
        } catch (ReflectiveOperationException | UnmodifiableClassException e) {
            throw new IllegalStateException("the test kit cannot put this JDK's timed waits on virtual time", e);
        }
        installed = true;
    }

    private static Instrumentation attach() {
        try {
            return ByteBuddyAgent.install();
        } catch (IllegalStateException refused) {
            throw new IllegalStateException(
                    "the test kit cannot attach to this JVM. Start it with -XX:+EnableDynamicAgentLoading, or with"
                            + " -javaagent: and the path of byte-buddy-agent.jar",
                    refused);
        }
    }

    private static long nanoTime() {
        return Director.current() instanceof Trial trial ? trial.clock().nanoTime() : System.nanoTime();
    }

    private static Class<?> defineHolder(Instrumentation instrumentation) throws IllegalAccessException {
        Map<String, Set<Module>> opens = Map.of(HOLDER.packageName(), Set.of(JdkTime.class.getModule()));
        instrumentation.redefineModule(Object.class.getModule(), Set.of(), Map.of(), opens, Set.of(), Map.of());
        int flags = ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC | ClassFile.ACC_VOLATILE;
        byte[] code = ClassFile.of().build(HOLDER, type -> type.withField(FIELD, SOURCE, flags));
        return MethodHandles.privateLookupIn(Object.class, MethodHandles.lookup())
                .defineClass(code);
    }

    /** It stays registered, or another agent's retransformation would undo it. */
    private void applyTo(Instrumentation instrumentation) throws UnmodifiableClassException {
        instrumentation.addTransformer(this, true);
        instrumentation.retransformClasses(targets.toArray(Class<?>[]::new));
        for (Class<?> target : targets) { // the JVM swallows a transformer's exceptions
            if (!rewritten.contains(target)) throw new UnmodifiableClassException(target.getName());
        }
    }

    @Override
    public byte @Nullable [] transform(
            @Nullable ClassLoader loader, String name, @Nullable Class<?> type, ProtectionDomain domain, byte[] code) {
        if (type == null || !targets.contains(type)) return null;
        ClassTransform redirect = ClassTransform.transformingMethodBodies(JdkTime::readsTime, (builder, element) -> {
            if (isNanoTime(element)) {
                builder.getstatic(HOLDER, FIELD, SOURCE)
                        .invokeinterface(SOURCE, "getAsLong", MethodTypeDesc.of(CD_long));
            } else {
                builder.with(element);
            }
        });
        byte[] redirected = ClassFile.of().transformClass(ClassFile.of().parse(code), redirect);
        rewritten.add(type);
        return redirected;
    }

    private static boolean readsTime(MethodModel method) {
        return method.code().stream().flatMap(body -> body.elementStream()).anyMatch(JdkTime::isNanoTime);
    }

    private static boolean isNanoTime(CodeElement element) {
        return element instanceof InvokeInstruction call
                && call.owner().name().equalsString("java/lang/System")
                && call.name().equalsString("nanoTime");
    }
}
