package dev.gosched.internal.jvm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.gosched.internal.jvm.release.Release;
import java.lang.invoke.MethodHandle;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JdkTest {
    @ParameterizedTest
    @ValueSource(ints = {21, Release.OLDEST - 1, Release.NEWEST + 1})
    void anotherJdkIsRefusedByNumber(int version) {
        assertThatThrownBy(() -> Jdk.checkVersion(version))
                .isInstanceOf(UnsupportedJvmError.class)
                .hasMessageContainingAll(Release.SUPPORTED + " only", "this is JDK " + version);
    }

    @Test
    void aMissingMemberIsNamed() {
        assertLacks(() -> Jdk.type("java.lang.Absent"), "java.lang.Absent");
        assertLacks(() -> Jdk.offset(Thread.class, "absent"), "java.lang.Thread.absent");
        assertLacks(() -> Jdk.method(Thread.class, "absent", void.class), "java.lang.Thread.absent");
    }

    /** The JDK would generate a class at the 128th call, which for a switch comes in the middle of a transition. */
    @Test
    void aLinkedHandleNeverAllocates() throws Throwable {
        MethodHandle abs = Jdk.staticMethod(Math.class, "abs", int.class, int.class);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        call(abs);
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 300; i++) call(abs);
        long after = threads.getCurrentThreadAllocatedBytes();
        assertThat(after).isEqualTo(before);
    }

    private static void call(MethodHandle abs) throws Throwable {
        var _ = (int) abs.invokeExact(-1);
    }

    private static void assertLacks(Runnable lookup, String name) {
        assertThatThrownBy(lookup::run)
                .isInstanceOf(UnsupportedJvmError.class)
                .hasMessageContaining("it lacks " + name);
    }
}
