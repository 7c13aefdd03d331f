package dev.gosched.hazards;

import dev.gosched.Go;
import java.time.Duration;

/** Threads that switch inside a method, for a debugger to stop in and to step out of. */
public final class Debugged {
    void main() {
        new Crew()
                .start(4, () -> {
                    for (int i = 0; i < 10; i++) nap();
                })
                .await();
    }

    private static void nap() {
        Go.sleep(Duration.ofMillis(1));
    }
}
