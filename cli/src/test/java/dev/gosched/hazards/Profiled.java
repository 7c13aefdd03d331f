package dev.gosched.hazards;

import dev.gosched.Chan;
import dev.gosched.Go;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * Threads that a JVMTI agent looks at between their switches. Given the agent's library, it attaches it once they are busy.
 * No stack is read during a switch, where JDK 25 can crash on any scheduler.
 */
public final class Profiled {
    private static final int THREADS = 8;
    private static final int CHECKS_EACH = 250;
    private static final int CHECKS_FOR_EACH_STACK = 5;

    private final AtomicInteger started = new AtomicInteger();
    private final Queue<Pause> pauses = new ConcurrentLinkedQueue<>();
    private final AtomicInteger warmUps = new AtomicInteger();
    private final AtomicInteger rightThreads = new AtomicInteger();
    private final AtomicInteger rightValues = new AtomicInteger();
    private volatile boolean isWatched;

    /** A thread that makes no switch until its stack has been read. It either spins or parks. */
    private record Pause(Thread thread, boolean parks, Chan<Boolean> done) {}

    void main(String[] args) throws JMException {
        Crew crew = new Crew().start(THREADS, this::work);
        Watchdog.await("the threads to be busy", () -> started.get() == THREADS && warmUps.get() > 1_000);
        if (args.length > 0) attach(args[0]);
        isWatched = true;
        int stacks = 0;
        for (; stacks < THREADS * CHECKS_EACH / CHECKS_FOR_EACH_STACK; stacks++) {
            while (pauses.isEmpty()) Thread.onSpinWait();
            Pause pause = pauses.remove();
            Thread thread = pause.thread();
            while (pause.parks() && !thread.toString().endsWith("/waiting")) Thread.onSpinWait();
            int frames = countFrames(thread);
            if (frames <= 0) throw new AssertionError("GetStackTrace gave " + frames + " for " + thread);
            pause.done().send(true);
        }
        crew.await();
        System.out.println(stacks + " stacks, " + rightThreads + " right threads, " + rightValues + " right values");
    }

    private void work() {
        started.incrementAndGet();
        while (!isWatched) switchAtDepth(warmUps.incrementAndGet() % 30);
        long mark = Thread.currentThread().threadId();
        store(mark);
        for (int i = 0; i < CHECKS_EACH; i++) {
            switchAtDepth(i % 30);
            if (currentThread() == Thread.currentThread()) rightThreads.incrementAndGet();
            if (stored() == mark) rightValues.incrementAndGet();
            if (i % CHECKS_FOR_EACH_STACK == 0) pause(i % 2 == 0);
        }
    }

    private void pause(boolean parks) {
        Pause pause = new Pause(Thread.currentThread(), parks, Chan.buffered(1));
        pauses.add(pause);
        if (parks) pause.done().receive();
        else while (pause.done().tryReceive() == null) Thread.onSpinWait();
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
