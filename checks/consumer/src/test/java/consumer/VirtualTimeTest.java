package consumer;

import static dev.gosched.Go.after;
import static dev.gosched.Go.select;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gosched.testkit.Simulated;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class VirtualTimeTest {
    @Test
    @Simulated
    void theEarlierTimerWins() {
        var late = after(Duration.ofDays(2));
        var early = after(Duration.ofDays(1));
        assertEquals(1, select(late.onReceive(), early.onReceive()));
    }
}
