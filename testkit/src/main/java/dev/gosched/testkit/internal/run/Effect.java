package dev.gosched.testkit.internal.run;

import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** What a call or a field access means to other goroutines. That depends on the class that it meets at run time. */
enum Effect {
    NONE,
    /** It uses memory that nothing guards: a plain field, or a collection that is not thread-safe. */
    PLAIN,
    /** It is an operation of {@code java.util.concurrent}, or uses a volatile field. */
    SYNCHRONISES,
    /** It enters the monitor of its receiver, or of its class if it is static. */
    LOCKS,
    /** It is gosched's, and has switch points of its own. */
    GOSCHED;

    /** An effect, and the class that declares the member. */
    record Resolved(Class<?> met, Class<?> declarer, Effect effect) {}

    private static final Set<String> UNLOCKED_VIEWS =
            Set.of("iterator", "listIterator", "spliterator", "stream", "parallelStream");
    private static final Set<String> THREAD_OPERATIONS =
            Set.of("start", "join", "interrupt", "isInterrupted", "isAlive", "getState");

    private static final ClassValue<Map<String, Resolved>> KNOWN = new ClassValue<>() {
        @Override
        protected Map<String, Resolved> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    static Resolved of(Site site, Class<?> met) {
        Resolved last = site.lastResolved;
        if (last != null && last.met == met) return last;
        Map<String, Resolved> known = KNOWN.get(met);
        String key = site.member + site.descriptor;
        Resolved resolved = known.get(key);
        if (resolved == null) {
            resolved = resolve(site, met);
            known.put(key, resolved);
        }
        site.lastResolved = resolved;
        return resolved;
    }

    private static Resolved resolve(Site site, Class<?> met) {
        // A concurrent collection inherits some operations, such as a queue's remove, from classes that are not
        // concurrent.
        if (ofMethodIn(met, site) == SYNCHRONISES && !site.descriptor.isEmpty())
            return new Resolved(met, met, SYNCHRONISES);
        for (Class<?> type = met; type != null; type = type.getSuperclass()) {
            try {
                Effect effect = site.descriptor.isEmpty() ? ofField(site, type) : ofMethod(site, type);
                if (effect != null) return new Resolved(met, type, effect);
            } catch (LinkageError namesAnAbsentClass) {
                // Reflection cannot list this class's members, so the search goes on in its superclass.
            }
        }
        // What is left is an interface's constant or default method.
        return new Resolved(met, met, site.descriptor.isEmpty() ? NONE : ofMethodIn(met, site));
    }

    private static @Nullable Effect ofField(Site site, Class<?> type) {
        for (Field field : type.getDeclaredFields()) {
            if (!field.getName().equals(site.member)) continue;
            if (Modifier.isVolatile(field.getModifiers())) return SYNCHRONISES;
            return Modifier.isFinal(field.getModifiers()) || field.isSynthetic() ? NONE : PLAIN;
        }
        return null;
    }

    private static @Nullable Effect ofMethod(Site site, Class<?> type) {
        for (Method method : type.getDeclaredMethods()) {
            if (!method.getName().equals(site.member)) continue;
            MethodType signature = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
            if (!signature.descriptorString().equals(site.descriptor)) continue;
            Method target = method.isBridge() ? bridgedBy(method) : method;
            return Modifier.isSynchronized(target.getModifiers()) ? LOCKS : ofMethodIn(type, site);
        }
        return null;
    }

    /** The method that a compiler's bridge calls. Where overloads make that unclear, the bridge itself. */
    private static Method bridgedBy(Method bridge) {
        var candidates = Arrays.stream(bridge.getDeclaringClass().getDeclaredMethods())
                .filter(method -> !method.isBridge() && method.getName().equals(bridge.getName()))
                .filter(method -> method.getParameterCount() == bridge.getParameterCount())
                .toList();
        return candidates.size() == 1 ? candidates.getFirst() : bridge;
    }

    private static Effect ofMethodIn(Class<?> type, Site site) {
        String name = type.getName();
        if (Origins.isRuntime(type)) return GOSCHED;
        if (type.isHidden() || type.isEnum() || type == ThreadLocalRandom.class) return NONE;
        if (name.startsWith("java.util.concurrent.") || VarHandle.class.isAssignableFrom(type)) return SYNCHRONISES;
        if (name.startsWith("java.lang.") && Thread.class.isAssignableFrom(type)) {
            return THREAD_OPERATIONS.contains(site.member) ? SYNCHRONISES : NONE;
        }
        if (name.startsWith("java.util.Collections$Synchronized")) {
            return UNLOCKED_VIEWS.contains(site.member) ? PLAIN : LOCKS;
        }
        boolean isMutable = type.getPackageName().equals("java.util") && !name.contains("Immutable");
        return isMutable ? PLAIN : NONE;
    }
}
