package dev.gosched.internal.sched;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.gosched.Go;
import java.util.HashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    @Test
    void theDefaultsAreGos() {
        Settings settings = with();
        assertThat(settings.procs()).as("follows the CPU limit").isZero();
        assertThat(settings.maxThreads()).isEqualTo(10_000);
        assertThat(settings.slice()).isEqualTo(10_000_000);
        assertThat(settings.sysmon()).isTrue();
    }

    @Test
    void caseAndSpaceDoNotMatterAndBlankIsUnset() {
        assertThat(with("gosched.procs", " 3 ").procs()).isEqualTo(3);
        assertThat(with("gosched.switch", "Park").directSwitch()).isFalse();
        assertThat(with("gosched.procs", " ")).isEqualTo(with());
    }

    @Test
    void ourNumberOfPsOverridesTheJdks() {
        String jdks = "jdk.virtualThreadScheduler.parallelism";
        assertThat(with(jdks, "5").procs()).isEqualTo(5);
        assertThat(with(jdks, "5", "gosched.procs", "3").procs()).isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource({
        "7ns, 7",
        "200us, 200000",
        "200µs, 200000",
        "10 MS, 10000000",
        "1.5s, 1500000000",
        ".5m, 30000000000",
        "1h, 3600000000000"
    })
    void aDurationIsReadWithItsUnit(String text, long nanos) {
        assertThat(with("gosched.slice", text).slice()).isEqualTo(nanos);
    }

    @ParameterizedTest
    @CsvSource({
        "gosched.procs, 0", "gosched.procs, -1", "gosched.procs, Two", "gosched.procs, 1.5", "gosched.procs, 32768",
        "gosched.procs, 99999999999", "gosched.maxThreads, 0", "gosched.slice, 10", "gosched.slice, 0ms",
                "gosched.slice, -1s",
        "gosched.idleTimeout, 99999999999999999999h", "gosched.switch, fast", "gosched.preempt, yes",
                "gosched.sysmon, 1", "gosched.os, windows"
    })
    void aBadValueIsRefusedWithItsNameAndText(String name, String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> with(name, text))
                .withMessageStartingWith(name + " must be ")
                .withMessageEndingWith(", not \"" + text + "\"");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, -1, 32_768})
    void aBadNumberOfPsIsRefusedAndChangesNothing(int procs) {
        int before = Go.maxProcs();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Go.setMaxProcs(procs))
                .withMessageContaining("from 1 to 32767");
        assertThat(Go.maxProcs()).isEqualTo(before);
    }

    private static Settings with(String... namesAndValues) {
        var values = new HashMap<String, String>();
        for (int i = 0; i < namesAndValues.length; i += 2) values.put(namesAndValues[i], namesAndValues[i + 1]);
        return Settings.from(values::get);
    }
}
