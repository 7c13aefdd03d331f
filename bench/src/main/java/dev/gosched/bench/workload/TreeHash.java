package dev.gosched.bench.workload;

import dev.gosched.Chan;
import dev.gosched.Go;
import dev.gosched.sync.WaitGroup;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Comparator;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A command-line tool that walks a directory tree and hashes its files, with one worker for each P. */
public final class TreeHash {
    private static final int FILES_PER_DIRECTORY = 50;
    private static final int LARGEST_KILOBYTES = 16;
    private static final int BUFFER = 128;

    private interface Tool {
        void addHashes(Path root, AtomicLong sum) throws Exception;
    }

    private TreeHash() {}

    public static final class OnGosched {
        public void hashTree(Run run) throws Exception {
            measure(
                    run,
                    (root, sum) -> Go.run(() -> {
                        Chan<Path> files = Chan.buffered(BUFFER);
                        var workers = new WaitGroup();
                        for (int i = 0; i < Go.maxProcs(); i++) {
                            workers.go(() -> {
                                for (Path file : files) {
                                    sum.addAndGet(hash(Files.readAllBytes(file)));
                                }
                            });
                        }
                        walk(root, files::send);
                        files.close();
                        workers.await();
                    }));
        }
    }

    public static final class OnJdk {
        public void hashTree(Run run) throws Exception {
            measure(run, (root, sum) -> {
                try (var pool = Executors.newFixedThreadPool(Scheduler.JDK.procs())) {
                    walk(root, file -> {
                        Work task = () -> sum.addAndGet(hash(Files.readAllBytes(file)));
                        pool.execute(task.unchecked());
                    });
                }
            });
        }
    }

    private static void measure(Run run, Tool tool) throws Exception {
        Path root = Files.createTempDirectory("gosched-bench");
        try {
            for (int i = 0; i < run.n(); i++) {
                Path directory = Files.createDirectories(root.resolve(Integer.toString(i / FILES_PER_DIRECTORY)));
                Files.write(directory.resolve(Integer.toString(i)), content(i));
            }
            var sum = new AtomicLong();
            run.start();
            tool.addHashes(root, sum);
            run.stop(run.n());
            // Hashing comes last here, so that the tool meets it uncompiled.
            long expected = 0;
            for (int i = 0; i < run.n(); i++) {
                expected += hash(content(i));
            }
            run.check(expected, sum.get());
        } finally {
            try (var paths = Files.walk(root)) {
                for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
        }
    }

    private static byte[] content(int file) {
        return ByteBuffer.allocate((1 + file % LARGEST_KILOBYTES) << 10)
                .putInt(file)
                .array();
    }

    private static void walk(Path root, Consumer<Path> action) throws IOException {
        try (var files = Files.find(root, Integer.MAX_VALUE, (_, attributes) -> attributes.isRegularFile())) {
            files.forEach(action);
        }
    }

    private static long hash(byte[] content) throws NoSuchAlgorithmException {
        return ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(content))
                .getLong();
    }
}
