package dev.gosched.testkit;

import static org.junit.platform.commons.support.HierarchyTraversalMode.BOTTOM_UP;
import static org.junit.platform.commons.support.HierarchyTraversalMode.TOP_DOWN;

import dev.gosched.Body;
import dev.gosched.testkit.internal.rewrite.Agent;
import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance.Lifecycle;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.InvocationInterceptor.Invocation;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ModifierSupport;
import org.junit.platform.commons.support.ReflectionSupport;

/** A JUnit test as the body of a simulation: a new instance, its set-up, the test method and its tear-down. */
final class SeededTest implements Body {
    /** One of the methods of {@link InvocationInterceptor}. */
    interface Interception {
        void apply(
                InvocationInterceptor interceptor,
                Invocation<@Nullable Void> invocation,
                ReflectiveInvocationContext<Method> call,
                ExtensionContext context)
                throws Throwable;
    }

    private record Call(Method getExecutable, Object target, List<Object> getArguments)
            implements ReflectiveInvocationContext<Method> {
        @Override
        public Class<?> getTargetClass() {
            return target.getClass();
        }

        @Override
        public Optional<Object> getTarget() {
            return Optional.of(target);
        }
    }

    /** One of JUnit's own instances. A nested test has one for each enclosing class too. */
    private record Original(Object instance, boolean isShared, List<Method> setUp, List<Method> tearDown) {}

    private final Interception interception;
    private final ReflectiveInvocationContext<Method> test;
    private final ExtensionContext context;
    private final List<InvocationInterceptor> innerInterceptors;
    private final List<Original> originals = new ArrayList<>();

    SeededTest(
            InvocationInterceptor caller,
            Interception interception,
            ReflectiveInvocationContext<Method> test,
            ExtensionContext context) {
        this.interception = interception;
        this.test = test;
        this.context = context;
        List<InvocationInterceptor> all = interceptorsOf(context);
        this.innerInterceptors = all.subList(all.indexOf(caller) + 1, all.size());
        for (Object instance : context.getRequiredTestInstances().getAllInstances()) {
            Class<?> type = instance.getClass();
            originals.add(new Original(
                    instance,
                    isPerClass(type, context),
                    methodsOf(type, BeforeEach.class, TOP_DOWN),
                    methodsOf(type, AfterEach.class, BOTTOM_UP)));
        }
    }

    /** JUnit's public API has no way to list them. */
    @SuppressWarnings("unchecked")
    private static List<InvocationInterceptor> interceptorsOf(ExtensionContext context) {
        try {
            Class<?> internal = Class.forName(
                    "org.junit.jupiter.engine.extension.ExtensionContextInternal",
                    false,
                    context.getClass().getClassLoader());
            Agent.open(internal);
            return (List<InvocationInterceptor>)
                    internal.getMethod("getExtensions", Class.class).invoke(context, InvocationInterceptor.class);
        } catch (ReflectiveOperationException e) {
            throw new ExtensionConfigurationException("@Simulated needs JUnit Jupiter 5.12 or later", e);
        }
    }

    private static boolean isPerClass(Class<?> type, ExtensionContext context) {
        if (context.getTestClass().orElse(null) != type) {
            return context.getParent().map(parent -> isPerClass(type, parent)).orElse(false);
        }
        return context.getTestInstanceLifecycle().orElse(null) == Lifecycle.PER_CLASS;
    }

    private static List<Method> methodsOf(
            Class<?> type, Class<? extends Annotation> mark, HierarchyTraversalMode order) {
        return AnnotationSupport.findAnnotatedMethods(type, mark, order);
    }

    @Override
    public void run() throws IllegalAccessException {
        List<Object> instances = new ArrayList<>();
        for (Original original : originals) {
            instances.add(original.isShared ? original.instance : copyOf(original.instance, instances));
        }
        failingOnThrow(() -> {
            for (int i = 0; i < instances.size(); i++) {
                for (Method method : originals.get(i).setUp) {
                    callLifeCycle(InvocationInterceptor::interceptBeforeEachMethod, method, instances.get(i));
                }
            }
            Call call = new Call(test.getExecutable(), instances.getLast(), test.getArguments());
            intercept(
                    0,
                    interception,
                    call,
                    () -> ReflectionSupport.invokeMethod(call.getExecutable, call.target, call.getArguments.toArray()));
        });
        for (int i = instances.size() - 1; i >= 0; i--) {
            Object instance = instances.get(i);
            for (Method method : originals.get(i).tearDown) {
                failingOnThrow(() -> callLifeCycle(InvocationInterceptor::interceptAfterEachMethod, method, instance));
            }
        }
    }

    /** Fails the seed at once, since a tear-down that then waited for ever would hide the exception. */
    private static void failingOnThrow(Body action) {
        try {
            action.run();
        } catch (Throwable thrown) {
            Thread thread = Thread.currentThread();
            thread.getUncaughtExceptionHandler().uncaughtException(thread, thrown);
        }
    }

    /** A new instance, with whatever extensions have put into the original, which no test code has touched. */
    private Object copyOf(Object original, List<Object> enclosing) throws IllegalAccessException {
        Constructor<?> constructor = Arrays.stream(original.getClass().getDeclaredConstructors())
                .filter(candidate -> !candidate.isSynthetic())
                .findFirst()
                .orElseThrow();
        Object copy =
                context.getExecutableInvoker().invoke(constructor, enclosing.isEmpty() ? null : enclosing.getLast());
        for (Field field : ReflectionSupport.findFields(original.getClass(), ModifierSupport::isNotStatic, TOP_DOWN)) {
            ReflectionSupport.makeAccessible(field); // a test's module is open to JUnit, and not to the kit
            Object value = field.get(original);
            boolean isInjected =
                    field.getType().isPrimitive() ? field.getAnnotations().length > 0 : field.get(copy) == null;
            if (isInjected || value instanceof Extension) field.set(copy, value);
        }
        return copy;
    }

    private void callLifeCycle(Interception how, Method method, Object instance) throws Throwable {
        intercept(
                0,
                how,
                new Call(method, instance, List.of()),
                () -> context.getExecutableInvoker().invoke(method, instance));
    }

    private void intercept(int index, Interception how, Call call, Body action) throws Throwable {
        if (index == innerInterceptors.size()) {
            action.run();
            return;
        }
        Invocation<@Nullable Void> rest = () -> {
            intercept(index + 1, how, call, action);
            return null;
        };
        how.apply(innerInterceptors.get(index), rest, call, context);
    }
}
