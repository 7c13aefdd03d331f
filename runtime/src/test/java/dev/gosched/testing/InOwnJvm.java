package dev.gosched.testing;

import dev.gosched.Go;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Method;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/** Runs an {@link OnProcs} test in a JVM of its own, with these flags. Its class's lifecycle methods do not run there. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(InOwnJvm.Runner.class)
public @interface InOwnJvm {
    /** Every time in the policy is a multiple of the slice, so this makes all of them ten times shorter. */
    String SHORT_SLICE = "-Dgosched.slice=1ms";

    String[] value();

    /** Both ends of the run. */
    final class Runner implements InvocationInterceptor {
        @Override
        public void interceptTestTemplateMethod(
                Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
            invocation.skip();
            Method test = call.getExecutable();
            ChildJvm.of(Runner.class)
                    .flags("-ea", "-Dgosched.procs=" + Go.maxProcs())
                    .flags(test.getAnnotation(InOwnJvm.class).value())
                    .run(test.getDeclaringClass().getName(), test.getName())
                    .succeeded();
        }

        public static void main(String[] args) throws ReflectiveOperationException {
            var constructor = Class.forName(args[0]).getDeclaredConstructor();
            constructor.setAccessible(true);
            Method test = constructor.getDeclaringClass().getDeclaredMethod(args[1]);
            test.setAccessible(true);
            test.invoke(constructor.newInstance());
        }
    }
}
