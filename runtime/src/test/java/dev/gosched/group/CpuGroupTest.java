package dev.gosched.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.testing.ChildJvm;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Groups last as long as their process and change how it is scheduled, so the checks run in JVMs of their own. */
@Tag("slow")
class CpuGroupTest {
    @Test
    void membership() {
        runChecks(MembershipChecks.class, "-Dgosched.procs=2");
    }

    @Test
    void accounts() {
        runChecks(AccountChecks.class, "-Dgosched.procs=2");
    }

    @Test
    void weightsAndLimits() {
        runChecks(SharingChecks.class, "-Dgosched.procs=1");
    }

    @Test
    void weightsAndLimitsWithoutFreezing() {
        runChecks(SharingChecks.class, "-Dgosched.procs=1", "-Dgosched.preempt=detach");
    }

    @Test
    void theSettingSortsThreadsByName() {
        runChecks(SettingChecks.class, "-Dgosched.groups=" + SettingChecks.SETTING);
    }

    @Test
    void aBadSettingStopsTheStart() {
        var result = ChildJvm.of(CpuGroupTest.class)
                .flags("-Dgosched.groups=reports:weight=0")
                .run(SettingChecks.class.getName());
        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains("gosched.groups is wrong at \"reports:weight=0\"", "from 1 to 10000");
    }

    private static void runChecks(Class<?> checks, String... flags) {
        var result = ChildJvm.of(CpuGroupTest.class)
                .flags(flags)
                .flags("-ea", "-XX:TieredStopAtLevel=1")
                .run(checks.getName());
        assertThat(result.succeeded().lines()).isNotEmpty().hasSameSizeAs(checksOf(checks));
        assertThat(result.err()).doesNotContain("Exception", "Error");
    }

    /** The public methods, in the order of their names. */
    private static List<Method> checksOf(Class<?> checks) {
        return Stream.of(checks.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()))
                .sorted(Comparator.comparing(Method::getName))
                .toList();
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (Method check : checksOf(Class.forName(args[0]))) {
            System.out.println(check.getName());
            check.invoke(null);
        }
    }
}
