// A worker pool: prints the SHA-256 of every file under a directory, with a bounded number open at once.
//
//   bin/gosched run examples/WorkerPool.java [DIRECTORY]

import dev.gosched.Context;
import dev.gosched.sync.Parallel;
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

    public static void main(String[] args) throws IOException {
        Path directory = Path.of(args.length > 0 ? args[0] : ".");

        try (var paths = Files.walk(directory)) {
            Iterable<Path> files = () -> paths.filter(Files::isRegularFile).iterator();

            // The results come in the order of the files. If one fails, the others stop and that failure is thrown.
            Parallel.map(
                    Context.background(),
                    files,
                    WORKERS,
                    WorkerPool::checksum,
                    result -> IO.println(result.sha256() + "  " + result.file()));
        }
    }

    static Checksum checksum(Path file) throws IOException, NoSuchAlgorithmException {
        var digest = MessageDigest.getInstance("SHA-256");
        try (var in = new DigestInputStream(Files.newInputStream(file), digest)) {
            in.transferTo(OutputStream.nullOutputStream());
        }
        return new Checksum(file, HexFormat.of().formatHex(digest.digest()));
    }
}
