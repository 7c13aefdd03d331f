package dev.gosched.internal.adopt;

import dev.gosched.internal.group.Group;
import dev.gosched.internal.group.GroupSetting;
import dev.gosched.internal.group.Groups;
import dev.gosched.internal.jvm.sockets.PollerHook;
import dev.gosched.internal.jvm.threads.DefaultScheduler;
import dev.gosched.internal.jvm.threads.VThread;
import dev.gosched.internal.sched.Caller;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.SchedulerStats;
import dev.gosched.internal.sched.Timeout;
import java.util.concurrent.Delayed;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/**
 * The scheduler as the JDK sees it. The JDK passes on its timeouts, and reports through its management bean, only if
 * its scheduler is a {@code ForkJoinPool}. This class therefore extends one and overrides every method that the JDK
 * calls. The inherited pool never runs.
 */
public final class JdkPool extends ForkJoinPool {
    private final Scheduler scheduler;

    public JdkPool(Scheduler scheduler) {
        super(1);
        this.scheduler = scheduler;
    }

    /** A virtual thread has become runnable. The caller is pinned or between goroutines, and retries on lack of memory. */
    @Override
    public void execute(Runnable task) {
        if (task instanceof Fiber fiber) scheduler.submitted(fiber);
        else adopt(task);
    }

    /** Like {@link #execute}, for JDK releases that wrap the task first. They never use the wrapper again. */
    @Override
    public <T> ForkJoinTask<T> submit(ForkJoinTask<T> wrapper) {
        execute(VThread.unwrap(wrapper));
        return wrapper;
    }

    /**
     * Turns a new virtual thread into a goroutine. The JDK's own pollers stay on the JDK's pool, since they serve all
     * threads and come here only by inheriting the scheduler of the first thread that waits for a socket.
     */
    private void adopt(Runnable firstTask) {
        if (PollerHook.isJdkPoller(VThread.threadOf(firstTask))) {
            DefaultScheduler.decline(firstTask);
            return;
        }
        Group group = Groups.areInUse() ? groupOf(VThread.threadOf(firstTask)) : Groups.DEFAULT;
        Goroutine g = Fiber.adopt(scheduler, firstTask);
        g.setGroup(group);
        scheduler.spawnAdopted(g);
    }

    /** The group that the setting gives to the thread's name, or else the group of the thread that starts it. */
    private static Group groupOf(Thread starting) {
        Group byName = GroupSetting.groupOf(starting.getName());
        return byName != null ? byName : Caller.group();
    }

    /** Arms the timeout of a thread that has just parked or begun to wait. */
    @Override
    public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
        JdkTimeout timeout = new JdkTimeout(task);
        timeout.armBeforeParking(scheduler, scheduler.after(unit.toNanos(delay)));
        return timeout;
    }

    @Override
    public int getParallelism() {
        return scheduler.procs();
    }

    @Override
    public int setParallelism(int size) {
        return scheduler.setProcs(size);
    }

    @Override
    public int getPoolSize() {
        return scheduler.stats().threads();
    }

    @Override
    public int getActiveThreadCount() {
        return (int) scheduler.machines().stream()
                .filter(m -> m.mounted() != null && !m.isPreempted())
                .count();
    }

    @Override
    public long getQueuedTaskCount() {
        SchedulerStats stats = scheduler.stats();
        return stats.localQueues() + stats.preempted();
    }

    @Override
    public int getQueuedSubmissionCount() {
        return scheduler.stats().globalQueue();
    }

    @Override
    public String toString() {
        return "gosched " + scheduler.stats();
    }

    /** The JDK only ever cancels these. */
    @SuppressWarnings("DoNotCallSuggester")
    private static final class JdkTimeout extends Timeout implements ScheduledFuture<Void> {
        private final Runnable task;

        JdkTimeout(Runnable task) {
            this.task = task;
        }

        @Override
        public void fire(long now) {
            task.run();
        }

        @Override
        public boolean cancel(boolean mayInterrupt) {
            return disarm();
        }

        @Override
        public boolean isCancelled() {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean isDone() {
            return !isInHeap();
        }

        @Override
        public Void get() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Void get(long timeout, TimeUnit unit) {
            throw new UnsupportedOperationException();
        }

        @Override
        public long getDelay(TimeUnit unit) {
            throw new UnsupportedOperationException();
        }

        @Override
        public int compareTo(Delayed other) {
            throw new UnsupportedOperationException();
        }
    }
}
