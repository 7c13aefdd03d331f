package dev.gosched.hazards;

import static java.time.Duration.ofMillis;

import dev.gosched.Chan;
import dev.gosched.CpuGroup;
import dev.gosched.Go;
import dev.gosched.Task;
import dev.gosched.sync.Pool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** What a {@link Deployment} runs: it takes the name of a job, and returns what came of it. */
public final class Application implements Function<String, Object> {
    private static final Pool<byte[]> BUFFERS = new Pool<>(() -> new byte[16]);

    @Override
    public Object apply(String job) {
        switch (job) {
            case "freeze" -> new Hogs().start().awaitFrozen().stop();
            case "compute" -> {
                Hogs hogs = new Hogs().start();
                Watchdog.await("the hogs to begin", hogs::haveAllBegun);
                hogs.stop();
            }
            case "spawn" -> new Crew().start(1, () -> {}).await();
            case "timer" -> Go.after(ofMillis(1)).receive();
            case "features" -> useFeatures();
            default -> throw new IllegalArgumentException(job);
        }
        return job;
    }

    /** Those that leave something with the JVM or with the caller's thread. */
    private static void useFeatures() {
        BUFFERS.put(BUFFERS.get());
        Task<Integer> failing = Go.async(() -> Integer.parseInt("none"));
        Watchdog.await("the task to fail", failing::isDone);
        try {
            failing.await();
            throw new AssertionError("the failure was lost");
        } catch (NumberFormatException expected) {
            // Reading it means that there is nothing to report at exit.
        }
        var bytes = new AtomicInteger();
        Chan<Boolean> done = Chan.unbuffered();
        CpuGroup.named("batch")
                .run(() -> Go.go(() -> {
                    bytes.set(Sockets.exchange(5));
                    done.send(true);
                }));
        done.receive();
        if (bytes.get() != 5) throw new AssertionError(bytes + " bytes");
    }
}
