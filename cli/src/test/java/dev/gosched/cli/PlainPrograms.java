package dev.gosched.cli;

import dev.gosched.diag.Diagnostics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.LockSupport;

/** Programs on plain virtual threads. */
@SuppressWarnings("InfiniteRecursion")
final class PlainPrograms {
    private static final int SLEEPERS = 600;

    private PlainPrograms() {}

    public static void main(String[] args) throws InterruptedException {
        switch (args[0]) {
            case "deadlock" -> deadlock();

            case "unpark" -> overflowInUnpark();
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    private static void deadlock() {
        var bothHoldOne = new Phaser(2);
        List<Object> monitors = List.of(new Object(), new Object());
        List<Thread> threads = new ArrayList<>();
        for (List<Object> order : List.of(monitors, monitors.reversed())) {
            threads.add(Thread.startVirtualThread(() -> {
                synchronized (order.getFirst()) {
                    bothHoldOne.arriveAndAwaitAdvance();
                    synchronized (order.getLast()) {
                        System.out.println("entered both");
                    }
                }
            }));
        }
        awaitAll(threads, Thread.State.BLOCKED);
        System.out.println(Diagnostics.dumpText());
    }

    /** Unparks one thread at each of the deepest frames. Every unpark that returns must wake its thread. */
    private static void overflowInUnpark() throws InterruptedException {
        for (int round = 0; round < 40; round++) {
            var sleepers = new Thread[SLEEPERS];
            Arrays.setAll(sleepers, _ -> Thread.startVirtualThread(LockSupport::park));
            awaitAll(List.of(sleepers), Thread.State.WAITING);
            var woken = new boolean[SLEEPERS];
            Thread.startVirtualThread(() -> diveAndUnpark(sleepers, woken)).join();
            if (!woken[SLEEPERS - 1]) throw new AssertionError("no unpark had room");
            for (int i = 0; i < SLEEPERS; i++) {
                if (woken[i]) sleepers[i].join();
            }
        }
        System.out.println("survived");
    }

    /** Returns how many frames were below this one. */
    private static int diveAndUnpark(Thread[] sleepers, boolean[] woken) {
        int height = 0;
        try {
            height = diveAndUnpark(sleepers, woken) + 1;
            if (height < SLEEPERS) {
                LockSupport.unpark(sleepers[height]);
                woken[height] = true;
            }
        } catch (StackOverflowError full) {
            // The JDK promises nothing of an unpark that throws.
        }
        return height;
    }

    private static void awaitAll(List<Thread> threads, Thread.State state) {
        while (!threads.stream().allMatch(thread -> thread.getState() == state)) LockSupport.parkNanos(100_000);
    }
}
