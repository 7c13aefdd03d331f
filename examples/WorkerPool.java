// A worker pool: prints the SHA-256 of every file under a directory, with a bounded number open at once.
//
//   bin/gosched run examples/WorkerPool.java [DIRECTORY]

import static dev.gosched.Go.*;

import dev.gosched.Chan;
import dev.gosched.SendChan;
import dev.gosched.sync.WaitGroup;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

public class WorkerPool {
    static final int WORKERS = 8;

    record Checksum(Path file, String sha256) {}

    public static void main(String[] args) {
        Path directory = Path.of(args.length > 0 ? args[0] : ".");

        // If any goroutine fails, run stops the others and throws that failure.
        run(() -> {
            Chan<Path> jobs = Chan.buffered(WORKERS);
            Chan<Checksum> results = Chan.buffered(WORKERS);

            go(() -> listFiles(directory, jobs));

            var workers = new WaitGroup();
            for (int i = 0; i < WORKERS; i++) {
                workers.go(() -> {
                    for (Path file : jobs) {
                        results.send(checksum(file));
                    }
                });
            }
            go(() -> {
                workers.await();
                results.close();
            });

            for (Checksum result : results) {
                IO.println(result.sha256() + "  " + result.file());
            }
        });
    }

    static void listFiles(Path directory, SendChan<Path> jobs) throws IOException {
        try (var paths = Files.walk(directory)) {
            paths.filter(Files::isRegularFile).forEach(jobs::send);
        }
        // Only on success: after a failure, a closed channel would pass for the end of the work.
        jobs.close();
    }

    static Checksum checksum(Path file) throws IOException, NoSuchAlgorithmException {
        var digest = MessageDigest.getInstance("SHA-256");
        try (var in = new DigestInputStream(Files.newInputStream(file), digest)) {
            in.transferTo(OutputStream.nullOutputStream());
        }
        return new Checksum(file, HexFormat.of().formatHex(digest.digest()));
    }
}
