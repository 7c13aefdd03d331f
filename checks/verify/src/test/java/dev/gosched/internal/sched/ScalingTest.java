package dev.gosched.internal.sched;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.verify.Counts;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What an event costs does not grow with the number of Ps. It prints the table of docs/performance.md. */
class ScalingTest {
    static final String ALL_BUSY = "The same search, with every other P busy";

    private static final int[] PROCS = {2, 16, 64, 256};

    @Test
    @SuppressWarnings("unchecked")
    void idlePsCostNothingAndPollsWriteNothing() throws ReflectiveOperationException {
        String driver = CountedEvents.class.getName();
        Method at = Counts.loader(driver).loadClass(driver).getMethod("at", int.class);
        at.invoke(null, 2); // initialises classes
        List<Map<String, Counts>> columns = new ArrayList<>();
        for (int procs : PROCS) columns.add((Map<String, Counts>) at.invoke(null, procs));

        System.out.println("| Event | 2 Ps | 16 Ps | 64 Ps | 256 Ps |\n|---|---|---|---|---|");
        for (String event : columns.getFirst().keySet()) {
            List<Counts> row = columns.stream().map(column -> column.get(event)).toList();
            System.out.println("| " + event + " | "
                    + String.join(" | ", row.stream().map(Counts::toString).toList()) + " |");
        }
        for (String event : columns.getFirst().keySet()) {
            Counts at64 = columns.get(2).get(event);
            Counts at256 = columns.get(3).get(event);
            int morePs = PROCS[3] - PROCS[2];
            // A scan would add several operations for each P.
            int allowed = event.equals(ALL_BUSY) ? 50 * morePs : morePs / 2;
            assertThat(at256.operations()).as(event).isPositive().isLessThan(at64.operations() + allowed);
            if (event.startsWith("Poll"))
                assertThat(at256.sharedWrites()).as(event).isZero();
            else assertThat(at256.sharedWrites()).as(event).isBetween(1, event.equals(ALL_BUSY) ? 100 : 50);
        }
    }
}
