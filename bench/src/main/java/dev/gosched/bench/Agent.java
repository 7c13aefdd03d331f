package dev.gosched.bench;

import dev.gosched.Go;
import java.net.URI;
import java.nio.file.Path;

/** How a program that knows nothing of gosched is put on it. */
public final class Agent {
    private Agent() {}

    /** The JVM option, for the runtime jar that this JVM has loaded. */
    static String option() {
        return "-javaagent:" + locationOf(Go.class);
    }

    public static Path locationOf(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }
}
