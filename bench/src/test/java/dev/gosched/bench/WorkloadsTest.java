package dev.gosched.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.gosched.bench.workload.Arithmetic;
import dev.gosched.bench.workload.Run;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class WorkloadsTest {
    /** Each workload's first case, tiny and in this JVM. The launcher's would build the project. */
    @TestFactory
    Stream<DynamicTest> everyWorkloadPassesItsCheckAndReportsWhatItsCaseShows() {
        var seen = new HashSet<String>();
        return cases().filter(c -> c.jvmOptions().isEmpty() && !c.workload().equals("launcher"))
                .filter(c -> seen.add(c.workload()))
                .flatMap(c -> jvmPeersOf(c).map(peer -> dynamicTest(c.name() + " on " + peer, () -> perform(c, peer))));
    }

    @Test
    void everyCaseHasAUniqueNameAndAWorkload() {
        assertThat(cases().map(Case::name)).doesNotHaveDuplicates();
        assertThat(cases().filter(c -> !ServerLauncher.measures(c)))
                .allSatisfy(c -> assertThat(jvmPeersOf(c)).isNotEmpty());
    }

    @Test
    void aWrongOrUncheckedResultYieldsNoFigures() {
        var run = new Run(Map.of());
        assertThatIllegalStateException().isThrownBy(() -> run.check(1, 2));
        assertThatIllegalStateException().isThrownBy(run::metrics);
    }

    private static void perform(Case c, Peer peer) {
        var run = new Run(
                c.sized(0.002, 0).with(Arithmetic.STEPS_PER_MILLI, 1_000).params());
        assertTimeoutPreemptively(
                Duration.ofMinutes(1),
                () -> peer.workload(c.workload()).orElseThrow().perform(run));
        assertThat(run.metrics().keySet()).containsAll(c.shown());
    }

    private static Stream<Case> cases() {
        return Catalog.SUITES.stream().flatMap(suite -> suite.cases().stream());
    }

    private static Stream<Peer> jvmPeersOf(Case c) {
        return Stream.of(Peer.values())
                .filter(peer -> peer.workload(c.workload()).isPresent());
    }
}
