// One scene after another, with little else to run. It prints bounds in milliseconds that it has measured itself.

import dev.gosched.Chan;
import dev.gosched.Go;
import dev.gosched.Task;
import java.lang.management.ManagementFactory;

void main() throws Exception {
    Process cat = new ProcessBuilder("cat").start();
    echo(cat); // loads the classes
    cpuOfCarrier();
    Go.run(() -> {
        Chan<Integer> items = Chan.unbuffered();
        var receiver = new AtomicReference<Thread>();
        long start = System.nanoTime();
        Task<?> received = start("receiver", () -> {
            receiver.set(Thread.currentThread());
            items.receive();
        });
        start("sender", () -> {
            awaitParking(receiver);
            Go.sleep(Duration.ofMillis(40));
            items.send(1);
        }).await();
        received.await();
        double receiveAtMost = millisSince(start);

        var latch = new CountDownLatch(1);
        var latched = new AtomicReference<Thread>();
        Thread.ofPlatform().name("helper").start(() -> {
            awaitParking(latched);
            LockSupport.parkNanos(20_000_000);
            latch.countDown();
        });
        start("latched", () -> {
            latched.set(Thread.currentThread());
            latch.await();
        }).await();

        var computeAtMost = new AtomicReference<Double>();
        Thread.ofPlatform().start(() -> {
            while (computeAtMost.get() == null) LockSupport.parkNanos(1_000_000);
            LockSupport.parkNanos(150_000_000);
            cat.destroy();
        });
        long spawned = System.nanoTime();
        start("reader", () -> {
            for (long end = cpuOfCarrier() + 3_000_000; cpuOfCarrier() < end; ) Thread.onSpinWait();
            computeAtMost.set(millisSince(spawned));
            cat.getInputStream().read();
        }).await();
        IO.println("{\"receiveAtMost\":" + receiveAtMost + ",\"computeAtMost\":" + computeAtMost.get() + "}");
    });
}

interface Scene {
    void run() throws Exception;
}

Task<?> start(String name, Scene scene) {
    return Go.async(() -> {
        Thread.currentThread().setName(name);
        scene.run();
        return name;
    });
}

void echo(Process cat) throws IOException {
    cat.getOutputStream().write(0);
    cat.getOutputStream().flush();
    cat.getInputStream().read();
}

void awaitParking(AtomicReference<Thread> thread) {
    while (thread.get() == null || thread.get().getState() != Thread.State.WAITING) LockSupport.parkNanos(1_000_000);
}

/** A virtual thread cannot ask for its own CPU time, but it names its carrier. */
long cpuOfCarrier() {
    String self = Thread.currentThread().toString();
    var threads = ManagementFactory.getThreadMXBean();
    for (var thread : threads.getThreadInfo(threads.getAllThreadIds())) {
        if (thread != null && self.endsWith(thread.getThreadName())) return threads.getThreadCpuTime(thread.getThreadId());
    }
    return 0;
}

double millisSince(long start) {
    return (System.nanoTime() - start) / 1e6;
}
