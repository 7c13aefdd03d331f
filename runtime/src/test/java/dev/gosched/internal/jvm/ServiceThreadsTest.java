package dev.gosched.internal.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.testing.ChildJvm;
import org.junit.jupiter.api.Test;

class ServiceThreadsTest {
    @Test
    void nothingIsLoadedOrLinkedOnceTheShutdownHooksHaveEnded() {
        assertThat(ChildJvm.of(Exiting.class).run().succeeded().lines())
                .containsExactly("true", "true", "false", "false");
    }

    /** Takes the JVM's last step before it writes a class archive, and then lives on as a daemon thread would. */
    static final class Exiting {
        public static void main(String[] args) throws ReflectiveOperationException {
            report();
            Class.forName("jdk.internal.misc.VM").getMethod("shutdown").invoke(null);
            report();
        }

        private static void report() {
            System.out.println(ServiceThreads.mayLoadClasses());
            System.out.println(ServiceThreads.mayLink());
        }
    }
}
