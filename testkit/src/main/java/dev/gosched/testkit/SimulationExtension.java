package dev.gosched.testkit;

import java.lang.reflect.Method;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.ReflectionSupport;
import org.opentest4j.TestAbortedException;

/** Carries out {@link Simulated}. */
final class SimulationExtension implements InvocationInterceptor {
    @Override
    public void interceptTestMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        invocation.skip(); // JUnit's own call can be made only once
        Object target = call.getTarget().orElse(null);
        Object[] arguments = call.getArguments().toArray();
        try {
            simulationFor(context).run(() -> ReflectionSupport.invokeMethod(call.getExecutable(), target, arguments));
        } catch (SimulationFailure failure) {
            if (failure.getCause() instanceof TestAbortedException unmetAssumption) throw unmetAssumption;
            throw failure;
        }
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        interceptTestMethod(invocation, call, context);
    }

    /** The nearest annotation counts: the method's, its class's, or an enclosing class's. */
    private static Simulation simulationFor(ExtensionContext context) {
        Simulated settings = AnnotationSupport.findAnnotation(context.getElement(), Simulated.class)
                .orElse(null);
        if (settings == null) return simulationFor(context.getParent().orElseThrow());
        Simulation simulation = settings.seed() == Simulation.ANY_SEED
                ? Simulation.ofSeeds(settings.seeds())
                : Simulation.ofSeed(settings.seed());
        return simulation.withTimeout(Duration.ofSeconds(settings.timeoutSeconds()));
    }
}
