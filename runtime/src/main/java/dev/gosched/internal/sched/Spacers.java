package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.Carrier;

/**
 * Idle threads that keep two Ms off one cache line inside the JVM. HotSpot gives each new thread the next 32 bytes of a
 * table, and writes there at every switch. Two Ms within 128 bytes switch at as little as half the speed, and nothing but
 * a live thread can fill the space between them.
 */
final class Spacers implements Runnable {
    private static final int PER_MACHINE = 3;

    private final Machine machine;

    private Spacers(Machine machine) {
        this.machine = machine;
    }

    /** Fills the space after an M that has just started, for as long as it lives. */
    static void follow(Machine m) {
        try {
            for (int i = 0; i < PER_MACHINE; i++) {
                Carrier.newServiceThread("gosched-spacer", new Spacers(m)).start();
            }
        } catch (OutOfMemoryError refused) {
            // They only save time.
        }
    }

    @Override
    @SuppressWarnings("ThreadJoinLoop")
    public void run() {
        try {
            machine.join();
        } catch (InterruptedException e) {
            // Whoever interrupts it may as well have it end.
        }
    }
}
