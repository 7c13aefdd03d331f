package dev.gosched.internal.preempt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gosched.internal.group.Group;
import dev.gosched.internal.preempt.Share.Standing;
import java.util.Comparator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One P on a clock of the test's own, which in each millisecond serves a group as the policy would. */
class SharesTest {
    private static final long MILLI = 1_000_000;

    private final Shares shares = new Shares(10 * MILLI);
    private long now;

    @ParameterizedTest
    @CsvSource({"1, 1", "1, 3", "100, 300", "1, 100", "100, 10000", "9000, 10000"})
    void sharesFollowWeights(int light, int heavy) {
        Share one = weighing(light);
        Share other = weighing(heavy);
        serve(20_000, one, other);
        assertThat((double) millis(other) / millis(one)).isCloseTo((double) heavy / light, withinPercentage(3));
    }

    @Test
    void aGroupNeitherSavesUpWhileAwayNorOwesForAPThatNobodyWanted() {
        Share busy = weighing(1);
        Share away = weighing(1);
        serve(5_000, busy);
        serve(1_000, busy, away);
        assertThat(millis(away)).isBetween(490L, 510L);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.05, 0.5, 0.9})
    void aLimitHoldsInEachSecondEvenAfterARest(double cores) {
        Share share = weighing(100);
        share.group.setLimit(cores);
        for (int rest : new int[] {0, 500, 5_000}) {
            serve(rest);
            long before = millis(share);
            serve(1_000, share);
            assertThat((double) (millis(share) - before)).isCloseTo(1_000 * cores, withinPercentage(5));
        }
    }

    @Test
    void whatALimitedGroupMayNotUseGoesToTheOthers() {
        Share limited = weighing(10_000);
        Share light = weighing(1);
        limited.group.setLimit(0.2);
        serve(1_000, limited, light);
        assertThat(millis(light)).isBetween(790L, 810L);
    }

    @Test
    void aDebtIsForgivenBeyondASecondsWorth() {
        Share share = weighing(100);
        share.group.setLimit(0.5);
        serve(1, share);
        share.group.addCpuTime(60_000 * MILLI);
        serve(990);
        assertThat(share.standing).isEqualTo(Standing.LIMITED);
        serve(20);
        assertThat(share.isHeld()).isFalse();
    }

    @Test
    void anOverrunKeepsALightGroupWaitingForHalfASecondAtMost() {
        Share light = weighing(1);
        Share heavy = weighing(100);
        serve(1, light, heavy);
        light.group.addCpuTime(200 * MILLI);
        long before = millis(light);
        serve(400, light, heavy);
        assertThat(millis(light)).isEqualTo(before);
        serve(110, light, heavy);
        assertThat(millis(light)).isGreaterThan(before);
    }

    @Test
    void aGreaterWeightTakesEffectAtOnce() {
        Share raised = weighing(1);
        Share other = weighing(100);
        serve(10, raised, other);
        raised.group.setWeight(10_000);
        serve(100, raised, other);
        assertThat(millis(raised)).isGreaterThan(95);
    }

    @Test
    void aGroupThatDoesNothingCostsAPassNothing() {
        serve(10, weighing(1), weighing(100));
        serve(1_010);
        assertThat(shares.active()).isEmpty();
    }

    private static Share weighing(int weight) {
        var group = new Group("");
        group.setWeight(weight);
        return new Share(group, 10 * MILLI);
    }

    private static long millis(Share share) {
        return share.group.cpuTime() / MILLI;
    }

    private void serve(int millis, Share... wanting) {
        for (int i = 0; i < millis; i++) {
            for (Share share : wanting) {
                share.hasRun = true;
                shares.wake(share, now);
            }
            Share next = Stream.of(wanting)
                    .filter(share -> share.standing != Standing.LIMITED)
                    .min(Comparator.comparingLong(share -> share.virtualTime))
                    .orElse(null);
            if (next != null && next.standing == Standing.AHEAD) shares.servedForWantOfOthers(next);
            if (next != null) next.group.addCpuTime(MILLI);
            now += MILLI;
            shares.update(now, MILLI, 1, next != null, false);
        }
    }
}
