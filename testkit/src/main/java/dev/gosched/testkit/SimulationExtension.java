package dev.gosched.testkit;

import java.lang.reflect.Method;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/** Carries out {@link Simulated}. JUnit's own calls can be made only once, so it skips them for a {@link SeededTest}. */
final class SimulationExtension implements InvocationInterceptor {
    @Override
    public void interceptBeforeEachMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        invocation.skip();
    }

    @Override
    public void interceptAfterEachMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        invocation.skip();
    }

    @Override
    public void interceptTestMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        invocation.skip();
        simulate(new SeededTest(this, InvocationInterceptor::interceptTestMethod, call, context), context);
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        invocation.skip();
        simulate(new SeededTest(this, InvocationInterceptor::interceptTestTemplateMethod, call, context), context);
    }

    @Override
    public <T extends @Nullable Object> T interceptTestFactoryMethod(
            Invocation<T> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        invocation.skip();
        throw new ExtensionConfigurationException("@Simulated cannot run the @TestFactory "
                + call.getExecutable().getName() + ", since its tests would keep their state from one seed to the next."
                + " Call Simulation.ofSeeds(n).run(...) in each dynamic test instead");
    }

    private static void simulate(SeededTest test, ExtensionContext context) {
        try {
            simulationFor(context).run(test);
        } catch (SimulationFailure failure) {
            if (failure.getCause() instanceof TestAbortedException unmetAssumption) throw unmetAssumption;
            throw failure;
        }
    }

    /** The nearest annotation counts: the method's, its class's, or an enclosing class's. */
    private static Simulation simulationFor(ExtensionContext context) {
        Simulated settings = AnnotationSupport.findAnnotation(context.getElement(), Simulated.class)
                .orElse(null);
        if (settings == null) return simulationFor(context.getParent().orElseThrow());
        Simulation simulation = settings.seed() == Simulation.ANY_SEED
                ? Simulation.ofSeeds(settings.seeds())
                : Simulation.ofSeed(settings.seed());
        return simulation
                .withTimeout(Duration.ofSeconds(settings.timeoutSeconds()))
                .withPlainFields(settings.plainFields());
    }
}
