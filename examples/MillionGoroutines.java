// Parks a million goroutines on one channel, measures their heap, and wakes them all by closing it.
// A million need about 1 GB of heap.
//
//   bin/gosched run examples/MillionGoroutines.java [COUNT]

import static dev.gosched.Go.*;

import dev.gosched.Chan;
import dev.gosched.sync.WaitGroup;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;

public class MillionGoroutines {
    public static void main(String[] args) {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 1_000_000;

        run(() -> {
            Chan<Boolean> gate = Chan.unbuffered();
            var started = new WaitGroup();
            var finished = new WaitGroup();
            var woken = new LongAdder();
            long heapBefore = liveHeap();

            long start = System.nanoTime();
            started.add(count);
            for (int i = 0; i < count; i++) {
                finished.go(() -> {
                    started.done();
                    gate.receiveOrNull();
                    woken.increment();
                });
            }
            started.await();
            IO.println("started " + count + " goroutines in " + millisSince(start) + " ms");
            IO.println("each takes " + (liveHeap() - heapBefore) / Math.max(count, 1) + " bytes of heap");

            start = System.nanoTime();
            gate.close();
            finished.await();
            IO.println("woke " + woken + " goroutines in " + millisSince(start) + " ms");
        });
    }

    static long liveHeap() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    static long millisSince(long startNanos) {
        return Duration.ofNanos(System.nanoTime() - startNanos).toMillis();
    }
}
