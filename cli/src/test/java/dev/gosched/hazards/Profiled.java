package dev.gosched.hazards;

import dev.gosched.Go;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.JMException;
import javax.management.ObjectName;

/** Threads that switch while a JVMTI agent looks at them. Given the agent's library, it attaches it once they are busy. */
public final class Profiled {
    private static final int THREADS = 8;
    private static final int CHECKS_EACH = 250;
    private static final int SAMPLES = 20_000;

    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final AtomicInteger warmUps = new AtomicInteger();
    private final AtomicInteger rightThreads = new AtomicInteger();
    private final AtomicInteger rightValues = new AtomicInteger();
    private volatile boolean isWatched;
    private volatile int samples;

    void main(String[] args) throws JMException {
        Crew crew = new Crew().start(THREADS, this::work);
        Watchdog.await("the threads to be busy", () -> threads.size() == THREADS && warmUps.get() > 1_000);
        if (args.length > 0) attach(args[0]);
        isWatched = true;
        int stacks = 0;
        while (stacks < SAMPLES) {
            for (Thread thread : threads) {
                int frames = countFrames(thread);
                if (frames <= 0) throw new AssertionError("GetStackTrace gave " + frames + " for " + thread);
                stacks++;
            }
        }
        samples = stacks;
        crew.await();
        System.out.println(samples + " stacks, " + rightThreads + " right threads, " + rightValues + " right values");
    }

    private void work() {
        threads.add(Thread.currentThread());
        while (!isWatched) switchAtDepth(warmUps.incrementAndGet() % 30);
        long mark = Thread.currentThread().threadId();
        store(mark);
        for (int i = 0; i < CHECKS_EACH; i++) {
            switchAtDepth(i % 30);
            if (currentThread() == Thread.currentThread()) rightThreads.incrementAndGet();
            if (stored() == mark) rightValues.incrementAndGet();
        }
        for (int i = 0; samples == 0; i++) switchAtDepth(i % 30);
    }

    private static void switchAtDepth(int depth) {
        switchAtDepth(depth, depth % 4 == 0);
    }

    private static void switchAtDepth(int depth, boolean sleeps) {
        if (depth > 0) switchAtDepth(depth - 1, sleeps);
        else if (sleeps) Go.sleep(Duration.ofNanos(20_000));
        else Go.yieldNow();
    }

    private static void attach(String library) throws JMException {
        ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "jvmtiAgentLoad",
                        new Object[] {new String[] {'"' + library + '"'}},
                        new String[] {String[].class.getName()});
    }

    private static native int countFrames(Thread thread);

    private static native Thread currentThread();

    private static native void store(long value);

    private static native long stored();
}
