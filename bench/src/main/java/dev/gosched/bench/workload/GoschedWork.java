package dev.gosched.bench.workload;

import static dev.gosched.Go.go;
import static dev.gosched.bench.workload.Scheduler.GOSCHED;

import dev.gosched.Chan;
import dev.gosched.Go;
import dev.gosched.bench.workload.Items.Item;
import dev.gosched.sync.WaitGroup;
import java.time.Duration;
import java.util.function.IntToLongFunction;

/** gosched: goroutines that compute between channel operations, line for line as in work.go. */
public final class GoschedWork {
    private static final int SCATTERED = 4;

    private record Request(Item item, Chan<Item> reply) {}

    public void pipeline(Run run) throws Exception {
        int stages = width(run);
        var items = new Items(run, stages, 1);
        GOSCHED.main(run, () -> {
            run.start();
            Chan<Item> last = source(run, items);
            for (int i = 0; i < stages; i++) {
                Chan<Item> in = last;
                Chan<Item> out = channel(run);
                go(() -> {
                    work(items, in, out);
                    out.close();
                });
                last = out;
            }
            items.finish(sum(last), Go.maxProcs());
        });
    }

    public void workerPool(Run run) throws Exception {
        var items = new Items(run, 1, 1);
        GOSCHED.main(run, () -> {
            run.start();
            items.finish(sum(pool(run, items, source(run, items))), Go.maxProcs());
        });
    }

    /** A pool that gets one item at a time, with a pause after each. */
    public void trickle(Run run) throws Exception {
        var items = new Items(run, 1, 1);
        Duration pause = Duration.ofNanos(1_000L * run.get("pauseMicros"));
        GOSCHED.main(run, () -> {
            Chan<Item> in = channel(run);
            Chan<Item> out = pool(run, items, in);
            run.start();
            long sum = 0;
            for (int i = 0; i < items.count(); i++) {
                in.send(items.item(i));
                sum += out.receive().value();
                Go.sleep(pause);
            }
            items.finish(sum, Go.maxProcs());
            in.close();
        });
        run.report(Metric.CORES, run.cores());
    }

    public void scatterGather(Run run) throws Exception {
        int clients = width(run);
        var items = new Items(run, 1, clients * SCATTERED);
        GOSCHED.main(run, () -> {
            run.start();
            long total = sumOverClients(clients, client -> {
                long sum = 0;
                for (int first = client * SCATTERED; first < items.count(); first += clients * SCATTERED) {
                    Chan<Item> answers = Chan.buffered(SCATTERED);
                    for (int i = 0; i < SCATTERED; i++) {
                        Item item = items.item(first + i);
                        go(() -> answers.send(items.process(item)));
                    }
                    for (int i = 0; i < SCATTERED; i++) {
                        sum += answers.receive().value();
                    }
                }
                return sum;
            });
            items.finish(total, Go.maxProcs());
        });
    }

    /** A client prepares each request, and a server answers it, at the same cost. */
    public void requestReply(Run run) throws Exception {
        int clients = width(run);
        var items = new Items(run, 2, clients);
        GOSCHED.main(run, () -> {
            run.start();
            Chan<Request> requests = channel(run);
            for (int i = 0; i < Math.ceilDiv(clients, 2); i++) {
                go(() -> {
                    for (Request request : requests) {
                        request.reply().send(items.process(request.item()));
                    }
                });
            }
            long total = sumOverClients(clients, client -> {
                long sum = 0;
                for (int i = client; i < items.count(); i += clients) {
                    Chan<Item> reply = Chan.buffered(1);
                    requests.send(new Request(items.process(items.item(i)), reply));
                    sum += reply.receive().value();
                }
                return sum;
            });
            requests.close();
            items.finish(total, Go.maxProcs());
        });
    }

    public void forkJoin(Run run) throws Exception {
        var items = new Items(run, 1, 1);
        GOSCHED.main(run, () -> {
            run.start();
            items.finish(sumOfRange(items, 0, items.count()), Go.maxProcs());
        });
    }

    private static long sumOfRange(Items items, int from, int to) {
        if (to - from == 1) {
            return items.process(items.item(from)).value();
        }
        int middle = (from + to) >>> 1;
        Chan<Long> left = Chan.buffered(1);
        go(() -> left.send(sumOfRange(items, from, middle)));
        return sumOfRange(items, middle, to) + left.receive();
    }

    private static Chan<Item> source(Run run, Items items) {
        Chan<Item> out = channel(run);
        go(() -> {
            for (int i = 0; i < items.count(); i++) {
                out.send(items.item(i));
            }
            out.close();
        });
        return out;
    }

    private static Chan<Item> pool(Run run, Items items, Chan<Item> in) {
        Chan<Item> out = channel(run);
        var workers = new WaitGroup();
        for (int i = 0; i < width(run); i++) {
            workers.go(() -> work(items, in, out));
        }
        go(() -> {
            workers.await();
            out.close();
        });
        return out;
    }

    private static void work(Items items, Chan<Item> in, Chan<Item> out) {
        for (Item item : in) {
            out.send(items.process(item));
        }
    }

    private static long sum(Chan<Item> finished) {
        long sum = 0;
        for (Item item : finished) {
            sum += item.value();
        }
        return sum;
    }

    private static long sumOverClients(int clients, IntToLongFunction client) {
        Chan<Long> sums = Chan.buffered(clients);
        for (int i = 0; i < clients; i++) {
            int id = i;
            go(() -> sums.send(client.applyAsLong(id)));
        }
        long total = 0;
        for (int i = 0; i < clients; i++) {
            total += sums.receive();
        }
        return total;
    }

    private static int width(Run run) {
        return run.get("tasksPerProc") * Go.maxProcs();
    }

    private static <T> Chan<T> channel(Run run) {
        int capacity = run.get("capacity");
        return capacity == 0 ? Chan.unbuffered() : Chan.buffered(capacity);
    }
}
