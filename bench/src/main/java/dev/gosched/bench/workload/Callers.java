package dev.gosched.bench.workload;

import dev.gosched.Chan;
import dev.gosched.Context;
import dev.gosched.Go;
import dev.gosched.sync.Mutex;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntUnaryOperator;

/** gosched's features, called from whichever {@link Kind} of thread the fork was given. */
public final class Callers {
    private static final String PROPERTY = "gosched.bench.caller";
    private static final Duration HOUR = Duration.ofHours(1);

    public enum Kind {
        GOROUTINE,
        PLATFORM,
        VIRTUAL;

        public String option() {
            return "-D" + PROPERTY + "=" + this;
        }

        private void start(Runnable task) {
            switch (this) {
                case GOROUTINE -> Go.go(task::run);
                case PLATFORM -> Thread.ofPlatform().daemon().start(task);
                case VIRTUAL -> Thread.startVirtualThread(task);
            }
        }
    }

    private final Kind kind = Kind.valueOf(System.getProperty(PROPERTY, Kind.GOROUTINE.name()));
    private long guarded;

    public void passElement(Run run) throws InterruptedException {
        Chan<Integer> chan = Chan.buffered(run.get("capacity"));
        time(run, task -> {
            if (task % 2 == 0) return chan.receive();
            chan.send(1);
            return 1;
        });
    }

    public void selectWithDeadline(Run run) throws InterruptedException {
        Chan<Integer> chan = Chan.unbuffered();
        time(run, task -> Go.select(Go.after(HOUR).onReceive(), task % 2 == 0 ? chan.onReceive() : chan.onSend(1)));
    }

    public void lockAndUnlock(Run run) throws InterruptedException {
        var mutex = new Mutex();
        guarded = 0;
        long operations = time(run, _ -> {
            mutex.lock();
            try {
                guarded++;
                return 1;
            } finally {
                mutex.unlock();
            }
        });
        run.check(operations, guarded);
    }

    public void startAndAwait(Run run) throws InterruptedException {
        time(run, _ -> Go.async(() -> 1).await());
    }

    public void timeAndCancel(Run run) throws InterruptedException {
        time(run, _ -> {
            var context = Context.background().withTimeout(HOUR);
            context.cancel();
            return context.isDone() ? 1 : 0;
        });
    }

    /** Each task repeats an operation, which is given the task's number and returns 1. Returns how many there were. */
    private long time(Run run, IntUnaryOperator operation) throws InterruptedException {
        int tasks = run.get("tasks");
        int each = run.share(tasks);
        var total = new AtomicLong();
        var ended = new CountDownLatch(tasks);
        run.start();
        for (int i = 0; i < tasks; i++) {
            int task = i;
            kind.start(() -> {
                long sum = 0;
                for (int n = 0; n < each; n++) sum += operation.applyAsInt(task);
                total.addAndGet(sum);
                ended.countDown();
            });
        }
        ended.await();
        long operations = (long) tasks * each;
        run.stop(operations);
        run.check(operations, total.get());
        return operations;
    }
}
