package dev.gosched.bench.stress;

import dev.gosched.sync.Mutex;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** Goroutines that outrun their slices in awkward places, and check that their results survive it. */
final class Hogs {
    private static final int MAX_BURST = 300_000;
    private static final int BLOCK_BYTES = 16_384;

    private Hogs() {}

    /** A count that only a lock protects, and that a preemption finds half updated. */
    private static final class Guarded {
        private final LongAdder expected = new LongAdder();
        private long count;

        Guarded(Round round, String name) {
            round.balance(name, expected::sum, () -> count);
        }

        void increment(int burst) {
            long before = count;
            compute(burst);
            expected.increment();
            count = before + 1;
        }
    }

    static void loops(Round round) {
        round.go("loop", 6, _ -> {
            long steps = 0;
            long sum = 0;
            while (!round.isOver) sum += 2 * steps++ + 1;
            Round.check("a sum of odd numbers", steps * steps, sum);
        });
        round.repeat("burst", 2, random -> compute(random.nextInt(10 * MAX_BURST)));
    }

    /** Spends most of its time in JNI critical sections. */
    static void deflater(Round round) {
        round.repeat("deflater", 2, random -> {
            byte[] plain = new byte[BLOCK_BYTES];
            for (int i = 0; i < plain.length; i++) plain[i] = (byte) random.nextInt(8);
            byte[] packed = new byte[2 * BLOCK_BYTES];
            byte[] unpacked = new byte[BLOCK_BYTES];
            try (var deflater = new Deflater();
                    var inflater = new Inflater()) {
                deflater.setInput(plain);
                deflater.finish();
                inflater.setInput(packed, 0, deflater.deflate(packed));
                inflater.inflate(unpacked);
            }
            Round.check("the first difference after a round trip", -1, Arrays.mismatch(plain, unpacked));
        });
    }

    @SuppressWarnings("WaitNotInLoop")
    static void monitors(Round round) {
        var guarded = new Guarded(round, "increments under a monitor");
        round.repeat("monitor", 3, random -> {
            synchronized (guarded) {
                guarded.increment(random.nextInt(MAX_BURST));
                if (random.nextInt(4) == 0) guarded.wait(1);
                else guarded.notifyAll();
            }
        });
    }

    static void locks(Round round) {
        for (Lock lock : List.of(new ReentrantLock(), new Mutex())) {
            String name = lock.getClass().getSimpleName();
            var guarded = new Guarded(round, "increments under a " + name);
            round.repeat(name, 3, random -> {
                lock.lock();
                try {
                    guarded.increment(random.nextInt(8) == 0 ? random.nextInt(MAX_BURST) : 0);
                } finally {
                    lock.unlock();
                }
            });
        }
    }

    /**
     * Loads and initialises classes whose initialiser computes and then waits pinned. They are dropped only with the round,
     * because JDK 25's thread dump crashes if a class is unloaded while it describes one of its frames.
     */
    static void classes(Round round) {
        round.repeat(
                "class loader",
                2,
                _ -> round.kept.add(Class.forName(Specimen.class.getName(), true, new SpecimenLoader())));
    }

    static void compute(int steps) {
        long sum = 0;
        for (long i = 0; i < steps; i++) sum += 2 * i + 1;
        Round.check("a sum of odd numbers", (long) steps * steps, sum);
    }

    static final class Specimen {
        static final int HASH;

        static {
            HASH = "specimen".repeat(10_000).replace('e', 'a').hashCode();
            LockSupport.parkNanos(300_000);
        }

        private Specimen() {}
    }

    /** Defines a class anew, which shows it to every agent's transformer, and does not initialise it. */
    static void loadClass() throws ClassNotFoundException {
        new SpecimenLoader().loadClass(Specimen.class.getName());
    }

    private static final class SpecimenLoader extends ClassLoader {
        SpecimenLoader() {
            super(null);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try (InputStream in = Hogs.class.getResourceAsStream("/" + name.replace('.', '/') + ".class")) {
                byte[] code = Objects.requireNonNull(in, name).readAllBytes();
                return defineClass(name, code, 0, code.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
