package dev.gosched.testkit.internal.rewrite;

import dev.gosched.testkit.internal.run.Origins;
import dev.gosched.testkit.internal.run.Trials;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.jspecify.annotations.Nullable;

/**
 * Attaches to the JVM at the first simulation, and rewrites the JDK and the program. Classes that are loaded already get
 * the same code as those that come later, so a seed does not depend on which tests ran before.
 */
public final class Agent implements ClassFileTransformer {
    private static boolean installed;

    private final Set<Class<?>> jdkTargets;

    // The JVM swallows a transformer's exceptions.
    private final Map<Class<?>, Throwable> jdkFailures = new ConcurrentHashMap<>();

    private Agent(Set<Class<?>> jdkTargets) {
        this.jdkTargets = jdkTargets;
    }

    public static synchronized void install() {
        if (installed) return;
        Trials.prepare();
        Instrumentation instrumentation = attach();
        try {
            open(Object.class);
            Agent agent = new Agent(JdkRewriter.targets());
            Bridge.define();
            agent.applyTo(instrumentation);
        } catch (IOException | ReflectiveOperationException | UnmodifiableClassException e) {
            throw new IllegalStateException("the test kit cannot rewrite this JDK", e);
        }
        installed = true;
    }

    /** Opens the package of a class to the kit. */
    public static void open(Class<?> type) {
        Map<String, Set<Module>> opens = Map.of(type.getPackageName(), Set.of(Agent.class.getModule()));
        attach().redefineModule(type.getModule(), Set.of(), Map.of(), opens, Set.of(), Map.of());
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

    /** It stays registered, for new classes and because another agent's retransformation would otherwise undo it. */
    private void applyTo(Instrumentation instrumentation) throws UnmodifiableClassException {
        var _ = Origins.isProgram(Agent.class); // loads what the transformer needs in order to judge any other class
        instrumentation.addTransformer(this, true);
        instrumentation.retransformClasses(jdkTargets.toArray(Class<?>[]::new));
        jdkFailures.forEach((type, cause) -> {
            throw new IllegalStateException("the test kit cannot rewrite this JDK's " + type.getName(), cause);
        });
        retransform(
                instrumentation,
                Arrays.<Class<?>>stream(instrumentation.getAllLoadedClasses())
                        .filter(type -> instrumentation.isModifiableClass(type) && Origins.isProgram(type))
                        .toList());
    }

    /** One class that the JVM refuses fails its whole batch, so the batch is halved until that class is alone. */
    private static void retransform(Instrumentation instrumentation, List<Class<?>> types) {
        if (types.isEmpty()) return;
        try {
            instrumentation.retransformClasses(types.toArray(Class<?>[]::new));
        } catch (UnmodifiableClassException | LinkageError | InternalError refused) {
            if (types.size() == 1) {
                warn(types.getFirst().getName(), refused);
                return;
            }
            retransform(instrumentation, types.subList(0, types.size() / 2));
            retransform(instrumentation, types.subList(types.size() / 2, types.size()));
        }
    }

    @Override
    public byte @Nullable [] transform(
            Module module,
            @Nullable ClassLoader loader,
            @Nullable String internalName,
            @Nullable Class<?> type,
            @Nullable ProtectionDomain domain,
            byte[] bytes) {
        if (loader == null) return type != null && jdkTargets.contains(type) ? rewriteJdk(type, bytes) : null;
        if (internalName == null) return null;
        String name = internalName.replace('/', '.');
        if (!Origins.isProgram(module, name, domain)) return null;
        try {
            return ProgramRewriter.rewrite(bytes, Origins.isUnderTest(domain));
        } catch (RuntimeException | LinkageError e) {
            warn(name, e);
            return null;
        }
    }

    private byte @Nullable [] rewriteJdk(Class<?> type, byte[] bytes) {
        try {
            return JdkRewriter.rewrite(bytes);
        } catch (RuntimeException | LinkageError e) {
            jdkFailures.put(type, e);
            return null;
        }
    }

    private static void warn(String type, Throwable cause) {
        System.err.println("gosched: the test kit cannot rewrite " + type
                + ", which gets no switch points and keeps real time: " + cause);
    }
}
