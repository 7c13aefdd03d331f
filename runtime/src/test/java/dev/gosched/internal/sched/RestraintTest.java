package dev.gosched.internal.sched;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RestraintTest {
    private static final long BRIEF = 2_000;
    private static final long LASTING = 50_000;

    private final Restraint restraint = new Restraint();
    private long now;

    /** The numbers of the thefts, from 1, after which the thief pauses. */
    private List<Integer> pausesAmong(int thefts, long busyNanos) {
        var pauses = new ArrayList<Integer>();
        for (int theft = 1; theft <= thefts; theft++) {
            restraint.stole(now);
            long dry = now + busyNanos;
            now = restraint.nextTheft(dry);
            if (now > dry) pauses.add(theft);
        }
        return pauses;
    }

    @Test
    void briefTheftsBringPausesThatGrowRarerButNeverStop() {
        assertThat(pausesAmong(2_100, BRIEF)).containsExactly(4, 12, 28, 60, 124, 252, 508, 1_020, 1_532, 2_044);
    }

    @Test
    void theftsThatKeepTheThiefBusyBringNone() {
        assertThat(pausesAmong(1_000, LASTING)).isEmpty();
        for (int i = 0; i < 100; i++) {
            assertThat(pausesAmong(1, BRIEF)).isEmpty();
            assertThat(pausesAmong(1, LASTING)).isEmpty();
        }
    }

    @Test
    void aThiefThatHasStolenNothingNeverPauses() {
        pausesAmong(3, BRIEF);
        for (int i = 0; i < 100; i++) assertThat(restraint.nextTheft(now)).isEqualTo(now);
    }

    @Test
    void afterFineWorkTheFirstPauseComesSoonAgain() {
        pausesAmong(508, BRIEF);
        restraint.sawFineWork();

        assertThat(pausesAmong(4, BRIEF)).containsExactly(4);
    }
}
