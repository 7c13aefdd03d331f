package dev.gosched.internal.sched;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.internal.queue.GlobalRunQueue;
import dev.gosched.internal.queue.LocalRunQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GrainTest {
    private static final long WINDOW = 6_000;

    private final Grain grain = new Grain(new LocalRunQueue<Goroutine>(LocalRunQueue.CAPACITY, new GlobalRunQueue<>()));
    private Object machine = new Object();
    private long now;
    private long entries;
    private long switches;

    @BeforeEach
    void lookOnce() {
        lookAfter(0, 0);
    }

    private void lookAfter(int newEntries, int newSwitches) {
        now += WINDOW;
        entries += newEntries;
        switches += newSwitches;
        grain.look(now, machine, entries, switches, (int) switches);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "bare hops, 140, 35, true",
        "hops with a little work, 48, 12, true",
        "a bare buffered stream, 400, 3, true",
        "a buffered stream with a little work, 32, 1, false",
        "hops with microseconds of work, 8, 2, false"
    })
    void twoLooksGiveAVerdict(String work, int newEntries, int newSwitches, boolean isFine) {
        lookAfter(newEntries, newSwitches);
        lookAfter(newEntries, newSwitches);

        assertThat(grain.isKnown(now)).isTrue();
        assertThat(grain.isFine()).as(work).isEqualTo(isFine);
    }

    @Test
    void oneBurstOfSwitchingOnlyCastsDoubt() {
        lookAfter(140, 35);
        assertThat(grain.isKnown(now)).isFalse();
        lookAfter(8, 2);
        lookAfter(140, 35);

        assertThat(grain.isFine()).isFalse();
    }

    @Test
    void fineWorkSurvivesOneInterruptionButNotTwo() {
        lookAfter(140, 35);
        lookAfter(140, 35);
        lookAfter(0, 0);
        assertThat(grain.isFine()).isTrue();
        lookAfter(0, 0);
        assertThat(grain.isFine()).isFalse();
    }

    @Test
    void aDoubtOutlastsTheThiefsSleep() {
        lookAfter(140, 35);
        lookAfter(140, 35);
        lookAfter(0, 0);
        now += 1_000_000;
        lookAfter(0, 0);
        lookAfter(0, 0);

        assertThat(grain.isFine()).isFalse();
    }

    @Test
    void theCountsOfAnotherMSayNothing() {
        lookAfter(140, 35);
        machine = new Object();
        lookAfter(140, 35);

        assertThat(grain.isKnown(now)).isFalse();
        assertThat(grain.isFine()).isFalse();
    }
}
