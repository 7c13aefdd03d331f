// Two goroutines compute for ever, beside a sleeper that ends the program after some preemptions.

import dev.gosched.Go;
import dev.gosched.diag.Diagnostics;

void main() {
    var scheduler = Diagnostics.scheduler();
    Go.run(() -> {
        for (int i = 0; i < 2; i++) {
            Go.go(() -> {
                while (true) Thread.onSpinWait();
            });
        }
        while (scheduler.getPreemptions() < 8) Go.sleep(Duration.ofMillis(5));
        System.exit(0);
    });
}
