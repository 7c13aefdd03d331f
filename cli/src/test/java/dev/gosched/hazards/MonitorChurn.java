package dev.gosched.hazards;

import java.io.IOException;
import java.util.concurrent.Phaser;

/**
 * Threads that load a class, which gives each a JVMTI state, are mounted by the JVM itself after a contended monitor, move
 * to another M, and end.
 */
final class MonitorChurn {
    private static final int TEAMS = 400;
    private static final int TEAM_SIZE = 8;

    private int entries;

    static final class Specimen {}

    private static final class Loader extends ClassLoader {
        void define(byte[] code) {
            defineClass(null, code, 0, code.length);
        }
    }

    void main() throws IOException {
        byte[] code;
        try (var in = MonitorChurn.class.getResourceAsStream("MonitorChurn$Specimen.class")) {
            code = in.readAllBytes();
        }
        for (int team = 0; team < TEAMS; team++) {
            var gate = new Phaser(TEAM_SIZE);
            new Crew()
                    .start(TEAM_SIZE, () -> {
                        new Loader().define(code);
                        gate.arriveAndAwaitAdvance();
                        enter();
                        Thread.sleep(1);
                    })
                    .await();
        }
        System.out.println(entries + " entries");
    }

    /** Stays for long enough that threads on other Ms contend. */
    private synchronized void enter() {
        entries++;
        for (int i = 0; i < 500; i++) Thread.onSpinWait();
    }
}
