package dev.gosched.internal.jvm;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.internal.jvm.release.Release;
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

    private static void assertLacks(Runnable lookup, String name) {
        assertThatThrownBy(lookup::run)
                .isInstanceOf(UnsupportedJvmError.class)
                .hasMessageContaining("it lacks " + name);
    }
}
