package dev.gosched.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** Windows editors start a file with a byte order mark, which javac takes for an illegal character. */
final class ByteOrderMarks {
    private ByteOrderMarks() {}

    /** The file itself if it has no mark; else a plain UTF-8 copy, among copies of the sources beside it. */
    static Path removedFrom(Path source) throws IOException {
        byte[] bytes = Files.readAllBytes(source);
        if (Arrays.equals(bytes, unmarked(bytes))) {
            return source;
        }
        Path originals = source.resolveSibling(".").toRealPath();
        // The whole path is kept, since it has to end in the file's package.
        Path copies = Files.createDirectories(Path.of(Home.SOURCE_COPIES.toString(), originals.toString()));
        for (Path copy : sourcesIn(copies)) {
            if (Files.notExists(originals.resolve(copy.getFileName()))) {
                Files.deleteIfExists(copy);
            }
        }
        for (Path original : sourcesIn(originals)) {
            // Moved into place, since another run may be reading the last copy.
            Path copy = Files.write(Files.createTempFile(copies, null, null), unmarked(Files.readAllBytes(original)));
            Files.move(copy, copies.resolve(original.getFileName()), StandardCopyOption.ATOMIC_MOVE);
        }
        return copies.resolve(source.getFileName());
    }

    private static List<Path> sourcesIn(Path directory) throws IOException {
        try (var entries = Files.list(directory)) {
            return entries.filter(
                            entry -> entry.toString().toLowerCase(Locale.ROOT).endsWith(".java"))
                    .filter(Files::isRegularFile)
                    .toList();
        }
    }

    private static byte[] unmarked(byte[] bytes) throws IOException {
        try (var in = BOMInputStream.builder()
                .setByteArray(bytes)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get()) {
            if (!in.hasBOM()) {
                return bytes;
            }
            return new String(in.readAllBytes(), Charset.forName(in.getBOMCharsetName())).getBytes(UTF_8);
        }
    }
}
