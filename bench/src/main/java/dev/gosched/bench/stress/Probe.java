package dev.gosched.bench.stress;

import dev.gosched.Go;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** A JVMTI agent that attaches to the running JVM and looks at its threads, as a profiler does. See {@code probe.c}. */
final class Probe {
    private static final int MAX_ARRIVAL_MILLIS = 300;
    private static final int MAX_DEPTH = 40;

    /** Stacks that JVMTI has walked. */
    final LongAdder samples = new LongAdder();

    private final Path library;
    private volatile boolean isAttached;

    Probe(Path library) {
        this.library = library;
    }

    /** The first round that it is added to sees the agent arrive, at a random moment. */
    void addTo(Round round) {
        round.disturb("JVMTI sampler", Duration.ofMillis(2), random -> {
            if (!isAttached) {
                Thread.sleep(random.nextInt(MAX_ARRIVAL_MILLIS));
                attach();
            }
            round.threads.forEach(this::sample);
        });
        round.repeat("JVMTI's subject", 4, random -> {
            boolean isWatched = isAttached;
            long mark = random.nextLong();
            if (isWatched) store(mark);
            switchAtDepth(random.nextInt(MAX_DEPTH), random.nextInt(3));
            if (!isWatched) return;
            Thread named = currentThread();
            if (named != Thread.currentThread())
                throw new AssertionError("JVMTI takes " + Thread.currentThread() + " for " + named);
            Round.check("JVMTI's thread-local storage", mark, stored());
        });
    }

    private void sample(Thread thread) {
        int frames = countFrames(thread);
        Round.check("the error of GetStackTrace", 0, Math.max(-frames, 0));
        if (frames > 0) samples.increment();
    }

    @SuppressWarnings("ThreadPriorityCheck")
    private static void switchAtDepth(int depth, int way) {
        if (depth > 0) switchAtDepth(depth - 1, way);
        else if (way == 0) Thread.yield();
        else if (way == 1) Go.yieldNow();
        else Go.sleep(Duration.ofNanos(50_000));
    }

    /** Does what {@code jcmd JVMTI.agent_load} does. */
    private void attach() throws JMException {
        Object reply = ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "jvmtiAgentLoad",
                        new Object[] {new String[] {'"' + library.toString() + '"'}},
                        new String[] {String[].class.getName()});
        if (!reply.toString().contains("return code: 0")) throw new AssertionError("no JVMTI agent: " + reply);
        isAttached = true;
    }

    private static native int countFrames(Thread thread);

    private static native @Nullable Thread currentThread();

    private static native void store(long value);

    private static native long stored();
}
