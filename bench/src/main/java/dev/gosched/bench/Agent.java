package dev.gosched.bench;

import dev.gosched.Go;
import dev.gosched.internal.Assembly;
import java.net.URI;
import java.nio.file.Path;

/** How a program that knows nothing of gosched is put on it. */
public final class Agent {
    private static final String LEFT_OUT = "bench.withoutAgent";

    /** gosched as {@code bin/gosched run} starts it, which spares the JVM telling JVMTI of every switch. */
    static final Column WITHOUT =
            Column.of(Peer.GOSCHED, "-D" + LEFT_OUT + "=true").labelled("gosched run");

    private Agent() {}

    /** In a fork of the column {@link #WITHOUT}, does what the agent would have done. */
    static void standIn() {
        if (Boolean.getBoolean(LEFT_OUT)) {
            Assembly.startAsJdkDefault();
        }
    }

    /** The JVM option, for the runtime jar that this JVM has loaded. */
    static String option() {
        return "-javaagent:" + locationOf(Go.class);
    }

    public static Path locationOf(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }
}
