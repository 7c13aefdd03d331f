package dev.gosched.hazards;

import java.io.FileInputStream;
import java.io.IOException;
import java.lang.foreign.Linker;
import java.util.ArrayList;
import java.util.List;

/** Meets its first hogs when it has no descriptors left. Its classes must be in a jar, which stays open. */
final class NoDescriptors {
    private final List<FileInputStream> held = new ArrayList<>();

    void main() throws IOException, InterruptedException {
        var first = new Hogs();
        new Crew().start(2, () -> Thread.sleep(1)).await();
        exhaust();
        first.start();
        // The JVM opens and closes files of its own, so the supply has to be drained again and again.
        for (int i = 0; i < 300; i++) {
            exhaust();
            Thread.sleep(1);
        }
        for (FileInputStream file : held) file.close();
        first.stop();

        System.out.println("strlen is found: "
                + Linker.nativeLinker().defaultLookup().find("strlen").isPresent());
        new Hogs().start().awaitFrozen().stop();
        System.out.println("hogs are frozen");
    }

    private void exhaust() {
        try {
            while (true) held.add(new FileInputStream("/dev/null"));
        } catch (IOException expected) {
            // None is left.
        }
    }
}
