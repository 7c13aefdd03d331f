package dev.gosched.internal.observe.warn;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class WatchdogTest {
    private static final long SECOND = 1_000_000_000;

    @Test
    void eachCheckWarnsAtMostOnceAMinute() {
        Watchdog watchdog = new Watchdog(List.of(_ -> "always\n", now -> now < 30 * SECOND ? "" : "later\n"));
        assertThat(watchdog.collect(0)).isEqualTo("gosched: always\n");
        assertThat(watchdog.collect(30 * SECOND)).isEqualTo("gosched: later\n");
        assertThat(watchdog.collect(59 * SECOND)).isEmpty();
        assertThat(watchdog.collect(60 * SECOND)).isEqualTo("gosched: always\n");
    }
}
