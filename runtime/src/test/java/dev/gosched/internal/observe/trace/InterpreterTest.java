package dev.gosched.internal.observe.trace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.internal.observe.trace.Step.Kind;
import dev.gosched.internal.sched.SchedulerListener.Cause;
import dev.gosched.internal.sched.SchedulerListener.Stop;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Events with times of our choosing, in milliseconds, and the steps that they come to. */
@SuppressWarnings("EnumOrdinal")
class InterpreterTest {
    private static final int MILLI = 1_000_000;
    private static final int TICKS_PER_MILLI = MILLI / CpuMark.TICK;

    private final Chunk chunk = new Chunk();
    private final Labels labels = new Labels();
    private final List<Snapshot.Found> found = new ArrayList<>();
    private final Map<Integer, Integer> processors = new HashMap<>();

    @Test
    void aBlockingCallBeginsWhenTheCpuTimeStoppedAndNotAtTheHandOff() {
        start();
        add(16, Event.RELEASED, 1, 0, 0, 0);
        add(16, Event.HANDED_OFF, 1, 0, 0, 12 * TICKS_PER_MILLI);

        assertThat(steps()).endsWith("1 RUNNING G1 P0 M0", "4 BLOCKED G1 P0 M0", "16 HAND_OFF G1 P0 M0");
    }

    @Test
    void aBlockingCallCannotBeginBeforeSomethingThatItsGoroutineDid() {
        start();
        queue(9, Cause.SPAWNED, 2, 0, 0, 0);
        add(16, Event.RELEASED, 1, 0, 0, 0);
        add(16, Event.HANDED_OFF, 1, 0, 0, 12 * TICKS_PER_MILLI);

        assertThat(steps()).endsWith("9 LOCAL_QUEUE G2 P0 M0 spawned", "9 BLOCKED G1 P0 M0", "16 HAND_OFF G1 P0 M0");
    }

    @Test
    void aPreemptedGoroutineIsNeverRunningWithoutItsP() {
        start();
        add(11, Event.RELEASED, 1, 0, 0, 0);
        add(12, Event.PREEMPTED, 1, -1, 0, 0);

        assertThat(steps()).endsWith("1 RUNNING G1 P0 M0", "12 PREEMPTED G1 P0 M0", "12 RELEASE G1 P0 M0");
    }

    @Test
    void aStealOfOnlyAStaleEntryIsNoSteal() {
        start();
        add(2, Event.ACQUIRED, 0, 1, 1, 0);
        add(3, Event.STOLE, 0, 1, 1, 0);
        queue(3, Cause.STOLEN, 1, 1, 1, 0);

        assertThat(steps()).endsWith("1 RUNNING G1 P0 M0", "2 ACQUIRE P1 M1");
    }

    @Test
    void theStateAtTheStartComesFromFirstEventsAndForTheRestFromTheSnapshot() {
        queue(1, Cause.WOKEN, 1, 0, 0, labels.idOf("select", false));
        chunk.add(2 * MILLI, Event.STOPPED, Stop.ENDED.ordinal(), 2, 0, 0, 0);
        queue(3, Cause.SHARED, 3, 0, 0, 0);
        add(4, Event.RUNNING, 4, 0, 0, 0);
        add(5, Event.ACQUIRED, 5, 1, 1, 1);
        found.add(new Snapshot.Found(4, "", "default", 0, Kind.RUNNING, 0, 0, 0));
        found.add(new Snapshot.Found(6, "", "default", 0, Kind.WAITING, -1, -1, labels.idOf("sleep", false)));
        found.add(new Snapshot.Found(7, "", "default", 0, Kind.RUNNING, 2, 2, 0));
        processors.putAll(Map.of(0, 0, 1, 1, 2, 2));

        assertThat(steps())
                .filteredOn(step -> step.startsWith("0 "))
                .containsExactly(
                        "0 ACQUIRE P0 M0 earlier",
                        "0 ACQUIRE P2 M2 earlier",
                        "0 WAITING G1 select",
                        "0 RUNNING G2 P0 M0 earlier",
                        "0 GLOBAL_QUEUE G3 earlier",
                        "0 LOCAL_QUEUE G4 P0 earlier",
                        "0 PREEMPTED G5 M1 earlier",
                        "0 WAITING G6 sleep",
                        "0 RUNNING G7 P2 M2 earlier");
    }

    @Test
    void aGoroutineHasTheGroupThatItLastRanIn() {
        start();
        chunk.attach("reports");
        add(1, Event.GROUPED, 1, -1, -1, 0);
        queue(2, Cause.SPAWNED, 2, 0, 0, 0);

        assertThat(interpreter().goroutines()).map(g -> g.group).containsExactly("reports", "default");
    }

    private void start() {
        queue(0, Cause.SPAWNED, 1, -1, -1, 0);
        add(1, Event.ACQUIRED, 0, 0, 0, 0);
        add(1, Event.RUNNING, 1, 0, 0, 0);
    }

    private void add(long time, Event event, long g, int p, int m, int extra) {
        chunk.add(time * MILLI, event, 0, g, p, m, extra);
    }

    private void queue(long time, Cause cause, long g, int p, int m, int extra) {
        chunk.add(time * MILLI, Event.QUEUED, cause.ordinal(), g, p, m, extra);
    }

    private Interpreter interpreter() {
        var contents = new ChunkStore.Contents(List.of(chunk), 0, 0);
        var snapshot = new Snapshot(3, found, processors);
        return new Interpreter(new Recording(contents, false, snapshot, 100L * MILLI, 0, labels.all()));
    }

    private List<String> steps() {
        var steps = new ArrayList<String>();
        interpreter()
                .run(step -> steps.add((step.time() / MILLI + " " + step.kind()
                                + (step.g() == null ? "" : " G" + step.g().id)
                                + (step.p() < 0 ? "" : " P" + step.p())
                                + (step.m() < 0 ? "" : " M" + step.m())
                                + " " + step.why())
                        .strip()));
        return steps;
    }
}
