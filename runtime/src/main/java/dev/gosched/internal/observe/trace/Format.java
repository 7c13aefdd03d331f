package dev.gosched.internal.observe.trace;

import java.io.IOException;
import java.io.Writer;
import java.util.Locale;

/** The ways to write a recording. */
public enum Format {
    PAGE,
    JSON;

    /** The format that a file's extension asks for. If there is none, it throws a message that begins with {@code what}. */
    public static Format of(String what, String file) {
        String name = file.toLowerCase(Locale.ROOT);
        if (name.endsWith(".html") || name.endsWith(".htm")) return PAGE;
        if (name.endsWith(".json")) return JSON;
        throw new IllegalArgumentException(what + " must be a .html or .json file, not \"" + file + "\"");
    }

    public void write(Recording recording, Writer out) throws IOException {
        if (this == PAGE) PageWriter.write(recording, out);
        else PerfettoWriter.write(recording, out);
    }
}
