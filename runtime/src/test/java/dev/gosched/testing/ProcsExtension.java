package dev.gosched.testing;

import dev.gosched.Go;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/** What is behind {@link OnProcs}. */
final class ProcsExtension implements TestTemplateInvocationContextProvider {
    @Override
    public boolean supportsTestTemplate(ExtensionContext context) {
        return context.getRequiredTestMethod().isAnnotationPresent(OnProcs.class);
    }

    @Override
    public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext context) {
        int[] counts =
                context.getRequiredTestMethod().getAnnotation(OnProcs.class).value();
        return Arrays.stream(counts).mapToObj(Invocation::new);
    }

    private static final class Invocation
            implements TestTemplateInvocationContext, BeforeEachCallback, AfterEachCallback, ParameterResolver {
        private final int procs;
        private int before;

        Invocation(int procs) {
            this.procs = procs;
        }

        @Override
        public String getDisplayName(int index) {
            return "procs=" + procs;
        }

        @Override
        public List<Extension> getAdditionalExtensions() {
            return List.of(this);
        }

        @Override
        public void beforeEach(ExtensionContext context) {
            before = Go.setMaxProcs(procs);
        }

        @Override
        public void afterEach(ExtensionContext context) {
            if (before > 0) Go.setMaxProcs(before);
        }

        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == int.class;
        }

        @Override
        public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return procs;
        }
    }
}
