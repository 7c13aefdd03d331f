// Partitions and restarts a Raft cluster for several virtual seconds under each seed.
//
//   bin/mvn -Dquick -pl testkit -am test -Dtest=RaftTest -Dgosched.seeds=1000

package raft;

import static dev.gosched.Go.sleep;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gosched.testkit.Simulated;
import dev.gosched.testkit.Simulation;
import dev.gosched.testkit.SimulationFailure;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RaftTest {
    private static final int SERVERS = 3;

    @Test
    @Simulated(seeds = 30)
    void serversAgreeThroughPartitionsAndRestarts() {
        surviveFaults(true);
    }

    /** Raft is safe only if a server remembers its log and its vote, and the kit finds what happens if it does not. */
    @Test
    void serversThatLoseTheirDisksDisagree() {
        var failure = assertThrows(
                SimulationFailure.class, () -> Simulation.ofSeeds(300).run(() -> surviveFaults(false)));
        assertTrue(failure.getCause().getMessage().startsWith("two "), failure.getMessage());
        assertTrue(failure.getMessage().contains("To replay it"), failure.getMessage());
    }

    private static void surviveFaults(boolean keepDisks) {
        var random = Simulation.random();
        try (var cluster = new Cluster(SERVERS)) {
            cluster.commit("first");
            for (int round = 0; round < 10; round++) {
                int victim = random.nextInt(SERVERS);
                switch (random.nextInt(3)) {
                    case 0 -> cluster.partition(Set.of(victim));
                    case 1 -> cluster.restart(victim, keepDisks);
                    default -> cluster.partition(Set.of());
                }
                cluster.propose("command " + round);
                sleep(Duration.ofMillis(random.nextInt(500)));
            }
            cluster.partition(Set.of());
            cluster.commit("last");
            while (!cluster.allHaveCaughtUp()) sleep(Duration.ofMillis(100));
            assertEquals("first", cluster.commands().getFirst());
        }
    }
}
