package dev.gosched.hazards;

import java.util.concurrent.atomic.AtomicInteger;

/** Hogs, sleeps and socket waits, which between them reach every system call of the runtime. Takes the bytes to send. */
final class Service {
    void main(String[] args) {
        Hogs hogs = new Hogs().start().awaitFrozen();
        var naps = new AtomicInteger();
        var bytes = new AtomicInteger();
        int bytesEach = Integer.parseInt(args[0]) / 2;
        new Crew()
                .start(2, () -> {
                    for (int i = 0; i < 10; i++, naps.incrementAndGet()) Thread.sleep(1);
                    if (bytesEach > 0) bytes.addAndGet(Sockets.exchange(bytesEach));
                })
                .await();
        hogs.stop();
        System.out.println(naps + " naps, " + bytes + " bytes");
    }
}
