package dev.gosched.internal.sched;

import static dev.gosched.Go.otherwise;
import static dev.gosched.Go.select;
import static dev.gosched.verify.Model.require;

import dev.gosched.Case;
import dev.gosched.Chan;
import dev.gosched.Context;
import dev.gosched.Task;
import dev.gosched.internal.queue.IdleProtocol;
import dev.gosched.verify.Counts;
import dev.gosched.verify.Seams;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;

/** Takes a real scheduler through single events. Its Ms never start: the calling thread takes their steps for them. */
public final class CountedEvents implements Clock, Poller {
    private static final long FAR_OFF = 1L << 50;

    private final Scheduler scheduler;
    private final Machine m;
    private final Processor victim;
    private long now;

    @SuppressWarnings("StaticAssignmentInConstructor")
    private CountedEvents(int procs, int busy) {
        scheduler = new Scheduler(new Settings(procs, 1, 1, FAR_OFF, false, false, false), this);
        scheduler.connect(new ForkJoinPool(1), this, Preemptor.NONE);
        Seams.scheduler = scheduler;
        m = machineWithAP();
        victim = machineWithAP().processor();
        for (int i = 2; i < busy; i++) machineWithAP();
        victim.timers.add(new Alarm(), FAR_OFF);
    }

    /** By the name of the event. */
    public static Map<String, Counts> at(int procs) {
        Map<String, Counts> counts = new LinkedHashMap<>();
        var few = new CountedEvents(procs, 2);
        for (int i = 0; i < 2; i++) few.victim.runQueue.push(new Nothing());
        counts.put("Steal", Counts.of(() -> require(few.find() != null, "it steals")));
        require(few.victim.steal() != null, "half is left");
        counts.put("Search in vain and go idle", Counts.of(few::goIdle));
        Timeout alarm = new Alarm();
        Timeout first = new Alarm();
        first.arm(few.scheduler, FAR_OFF); // gives the heap its arrays
        counts.put("Arm a timer, with no P", Counts.of(() -> alarm.arm(few.scheduler, FAR_OFF)));
        Goroutine g = new Nothing();
        counts.put("Queue a G, with no P, and wake an M", Counts.of(() -> few.scheduler.ready(g)));
        require(few.scheduler.idle().spinningWorkers() == 1, "an M was woken");
        countPolls(counts);
        counts.put(ScalingTest.ALL_BUSY, Counts.of(new CountedEvents(procs, procs)::goIdle));
        return counts;
    }

    private static void countPolls(Map<String, Counts> counts) {
        Chan<Integer> chan = Chan.buffered(1);
        Context context = Context.background().withCancel();
        Task<Integer> task = Task.from(new CompletableFuture<>());
        Case[] done = {context.onDone(), otherwise()};
        Case[] either = {context.onDone(), chan.onReceive(), otherwise()};
        counts.put("Poll `ctx.onDone()`", Counts.of(() -> require(select(done) == 1, "it is live")));
        counts.put("Poll it and an empty channel", Counts.of(() -> require(select(either) == 2, "none is ready")));
        counts.put("Poll with `tryReceive`", Counts.of(() -> require(chan.tryReceive() == null, "it is empty")));
        counts.put("Poll `Task.isDone`", Counts.of(() -> require(!task.isDone(), "it is running")));
    }

    private Machine machineWithAP() {
        Processor p = scheduler.takeIdleProcessor();
        var machine = new Machine(scheduler, p.id(), p);
        machine.resume(p, new Nothing());
        machine.randomState = 1;
        try {
            // A new M counts as a spinner, but the idle protocol did not start this one.
            field(IdleProtocol.Worker.class, "spinning")
                    .set(field(Machine.class, "worker").get(machine), false);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
        return machine;
    }

    private Goroutine find() {
        try {
            return ((WorkFinder) field(Machine.class, "finder").get(m)).findRunnable();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private void goIdle() {
        require(find() == null, "there is no work");
        try {
            Method rest = Machine.class.getDeclaredMethod("rest");
            rest.setAccessible(true);
            rest.invoke(m);
            require(false, "it sleeps");
        } catch (ReflectiveOperationException e) {
            if (!(e instanceof InvocationTargetException && e.getCause() instanceof CancellationException)) {
                throw new IllegalStateException(e);
            }
        }
    }

    private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    /** Time passes so fast that a thief gives up after its second round. */
    @Override
    public long now() {
        now += 1_000_000;
        return now;
    }

    @Override
    public Instant instant() {
        return Instant.EPOCH;
    }

    /** An M that would sleep throws instead, and stays idle. */
    @Override
    public Session open(Thread thread) {
        return new Session(thread) {
            @Override
            public boolean await(long nanos) {
                throw new CancellationException();
            }
        };
    }

    private static final class Nothing extends Goroutine {
        @Override
        protected void run() {}
    }

    private static final class Alarm extends Timeout {
        @Override
        public void fire(long now) {}
    }
}
