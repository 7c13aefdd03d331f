package dev.gosched.hazards;

import dev.gosched.Chan;
import dev.gosched.Go;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A hog that nearly always holds a lock which another thread's mount needs. That is the thread's own {@code interruptLock},
 * or the lock of a {@link MountAdvice}.
 */
final class MountLock {
    // Each wait may last until the holder has had its next turn among the hogs.
    private static final int WAITS = 100;
    private static final int WAKE_UPS = 50;

    private static volatile Object lock = MountAdvice.Calls.LOCK;
    private static volatile boolean isOver;

    /** It runs in an initialiser, where it is pinned. Unmounting to wait for this lock could hang the stock JDK too. */
    private static final class Holder {
        static {
            while (!isOver) {
                synchronized (lock) {
                    for (int i = 0; i < 200; i++) Thread.onSpinWait();
                }
                for (int i = 0; i < 50; i++) Thread.onSpinWait();
            }
        }
    }

    @SuppressWarnings("WaitNotInLoop")
    void main(String[] args) throws ReflectiveOperationException {
        var waits = new AtomicInteger();
        Thread waiter = Thread.ofVirtual().unstarted(() -> {
            try {
                synchronized (waits) {
                    while (waits.incrementAndGet() < WAITS) waits.wait(1);
                }
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        });
        boolean isAdvised = args[0].equals("advice");
        if (!isAdvised) {
            var field = Thread.class.getDeclaredField("interruptLock");
            field.setAccessible(true);
            lock = field.get(waiter);
        }
        Hogs hogs = new Hogs().start();
        Crew holder = new Crew().start(1, Holder::new);
        Watchdog.await("the hogs to begin", hogs::haveAllBegun);
        waiter.start();
        Watchdog.await("the waiter to end", () -> !waiter.isAlive());
        isOver = true;
        holder.await();
        hogs.stop();
        System.out.println(waits + " waits");
        if (isAdvised) {
            for (ThreadFactory factory : List.of(Thread.ofVirtual().factory(), Go.threadFactory()))
                System.out.println(countAdvisedWakeUps(factory) + " switches seen");
        }
    }

    /** Wakes a thread, each time after it has come to rest, and counts the times that the advice saw it come and go. */
    private static int countAdvisedWakeUps(ThreadFactory factory) {
        Chan<Boolean> bell = Chan.buffered(1);
        var answered = new AtomicInteger();
        Thread sleeper = factory.newThread(() -> bell.forEach(_ -> answered.incrementAndGet()));
        MountAdvice.Calls.watched = sleeper;
        sleeper.start();
        int seen = 0;
        for (int i = 0; i <= WAKE_UPS; i++) {
            int rung = i;
            int before = MountAdvice.Calls.count;
            if (i > 0) bell.send(true);
            Watchdog.await("rest", () -> answered.get() == rung && sleeper.getState() == Thread.State.WAITING);
            if (i > 0 && MountAdvice.Calls.count >= before + 2) seen++;
        }
        bell.close();
        return seen;
    }
}
