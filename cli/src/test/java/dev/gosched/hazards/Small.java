package dev.gosched.hazards;

import dev.gosched.Go;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Many waiting threads, and socket waits beside a hog. */
final class Small {
    void main() {
        var go = new CountDownLatch(1);
        var woken = new AtomicInteger();
        Crew waiters = new Crew().start(20_000, () -> {
            go.await();
            woken.incrementAndGet();
        });
        var hasBegun = new AtomicBoolean();
        Crew hog = new Crew().start(1, () -> {
            hasBegun.set(true);
            while (go.getCount() > 0) Thread.onSpinWait();
        });
        Watchdog.await("the hog to begin", hasBegun::get);
        var bytes = new AtomicInteger();
        new Crew().start(2, () -> bytes.addAndGet(Sockets.exchange(5))).await();
        go.countDown();
        hog.await();
        waiters.await();
        System.out.println(woken + " woken, " + bytes + " bytes");
        System.out.println(Go.maxProcs() + " P");
    }
}
