package dev.gosched.bench.workload;

import static dev.gosched.Go.afterFunc;
import static dev.gosched.Go.select;

import dev.gosched.Body;
import dev.gosched.Case;
import dev.gosched.Chan;
import dev.gosched.Context;
import dev.gosched.Go;
import dev.gosched.sync.ErrGroup;
import dev.gosched.sync.Mutex;
import dev.gosched.sync.Once;
import dev.gosched.sync.Pool;
import dev.gosched.sync.RWMutex;
import dev.gosched.sync.SingleFlight;
import dev.gosched.sync.WaitGroup;
import dev.gosched.sync.WeightedSemaphore;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.function.IntToLongFunction;
import java.util.stream.Stream;

/** gosched: the sync package, contexts, and a very wide select. */
public final class GoschedSync extends Locks {
    private static final Duration HOUR = Duration.ofHours(1);

    @Override
    Lock newLock() {
        return new Mutex();
    }

    @Override
    ReadWriteLock newReadWriteLock() {
        return new RWMutex();
    }

    @Override
    long timeTasks(Run run, int tasks, int operationsEach, IntToLongFunction task) throws Exception {
        return GoschedTasks.timeTasks(run, tasks, operationsEach, task);
    }

    public void addDone(Run run) throws Exception {
        var group = new WaitGroup();
        timeShares(run, each -> {
            for (int i = 0; i < each; i++) {
                group.add(1);
                group.done();
            }
            return each;
        });
        group.await();
    }

    public void once(Run run) throws Exception {
        var onces = new Once[run.n()];
        Arrays.setAll(onces, _ -> new Once());
        run.check(onces.length, timeTasks(run, run.get("tasks"), onces.length, _ -> {
            var ran = new int[1];
            Body body = () -> ran[0]++;
            for (Once once : onces) {
                once.run(body);
            }
            return ran[0];
        }));
    }

    public void semaphore(Run run) throws Exception {
        var semaphore = new WeightedSemaphore(2);
        timeShares(run, each -> {
            for (int i = 0; i < each; i++) {
                semaphore.acquire(1 + (i & 1));
                semaphore.release(1 + (i & 1));
            }
            return each;
        });
        run.check(1, semaphore.tryAcquire(2) ? 1 : 0);
    }

    public void errGroup(Run run) throws Exception {
        var ran = new boolean[run.n()];
        Scheduler.GOSCHED.main(run, () -> {
            run.start();
            try (var group = new ErrGroup()) {
                group.setLimit(run.get("limit"));
                for (int i = 0; i < ran.length; i++) {
                    int id = i;
                    group.go(() -> ran[id] = true);
                }
                group.await();
            }
            run.stop(ran.length);
        });
        run.check(ran.length, Payload.count(ran));
    }

    public void singleFlight(Run run) throws Exception {
        var flights = new SingleFlight<String, Integer>();
        timeShares(run, each -> {
            long sum = 0;
            for (int i = 0; i < each; i++) {
                sum += flights.call("key", () -> 1).value();
            }
            return sum;
        });
    }

    public void pool(Run run) throws Exception {
        var pool = new Pool<int[]>(() -> new int[64]);
        timeShares(run, each -> {
            long exclusive = 0;
            for (int i = 0; i < each; i++) {
                int[] item = pool.get();
                exclusive += ++item[0];
                item[0] = 0;
                pool.put(item);
            }
            return exclusive;
        });
    }

    public void childContext(Run run) throws Exception {
        boolean timed = run.get("timed") == 1;
        try (var parent = Context.background().withCancel()) {
            timeShares(run, each -> {
                long done = 0;
                for (int i = 0; i < each; i++) {
                    var child = timed ? parent.withTimeout(HOUR) : parent.withCancel();
                    child.cancel();
                    done += child.isDone() ? 1 : 0;
                }
                return done;
            });
        }
    }

    public void timerStop(Run run) throws Exception {
        timeShares(run, each -> {
            long stopped = 0;
            for (int i = 0; i < each; i++) {
                stopped += afterFunc(HOUR, () -> {}).stop() ? 1 : 0;
            }
            return stopped;
        });
    }

    public void cancelChildren(Run run) throws Exception {
        var parent = Context.background().withCancel();
        var children = new Context[run.n()];
        Arrays.setAll(children, _ -> parent.withCancel());
        Scheduler.GOSCHED.main(run, () -> {
            run.start();
            parent.cancel();
            run.stop(children.length);
        });
        run.check(
                children.length, Arrays.stream(children).filter(Context::isDone).count());
    }

    public void wideSelect(Run run) throws Exception {
        int width = run.get("channels");
        int rounds = run.share(width);
        List<Chan<Boolean>> channels =
                Stream.generate(Chan::<Boolean>unbuffered).limit(width).toList();
        Case[] cases = channels.stream().map(Chan::onReceive).toArray(Case[]::new);
        Chan<Integer> chosen = Chan.unbuffered();
        Scheduler.GOSCHED.main(run, () -> {
            Go.go(() -> {
                for (int i = 0; i < rounds; i++) {
                    chosen.send(select(cases));
                }
            });
            long right = 0;
            run.start();
            for (int i = 0; i < rounds; i++) {
                int target = Payload.scatter(i, width);
                channels.get(target).send(true);
                right += chosen.receive() == target ? 1 : 0;
            }
            run.stop((long) rounds * width);
            run.check(rounds, right);
        });
    }
}
