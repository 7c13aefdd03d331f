package dev.gosched.hazards;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Fills the heap, catches the error and lets go: as the first hogs appear, and while they are frozen and thawed. */
final class FullHeap {
    private static final int TIMES = 4;

    private Object @Nullable [] ballast;
    private int caught;

    void main() {
        Hogs hogs = new Hogs().start();
        Watchdog.await("the hogs to begin", hogs::haveAllBegun);
        fillAndRelease();
        hogs.stop();

        hogs = new Hogs().start().awaitFrozen();
        fillAndRelease();
        hogs.stop();

        new Hogs().start().awaitFrozen().stop();
        System.out.println(caught + " errors caught, and hogs are still frozen");
    }

    private void fillAndRelease() {
        for (int i = 0; i < TIMES; i++) {
            try {
                while (true) {
                    var link = new Object[4_000];
                    link[0] = ballast;
                    ballast = link;
                }
            } catch (OutOfMemoryError expected) {
                caught++;
            }
            LockSupport.parkNanos(10_000_000); // for several slices
            ballast = null;
            LockSupport.parkNanos(3_000_000);
        }
    }
}
