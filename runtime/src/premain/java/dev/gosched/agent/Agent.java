package dev.gosched.agent;

import java.lang.instrument.Instrumentation;

/**
 * The entry point of {@code -javaagent:gosched.jar}. It alone is compiled for older JDKs, so that it can tell them what is
 * wrong.
 */
public final class Agent {
    private Agent() {}

    /** Stops the JVM if gosched cannot run in it. An exception from here would make the JVM abort and dump core. */
    public static void premain(String options, Instrumentation instrumentation) {
        try {
            if (options != null && !options.isEmpty()) {
                stop("the agent takes no options, but got \"" + options
                        + "\"; use system properties such as -Dgosched.procs=4");
            }
            Takeover.asAgent(instrumentation);
        } catch (UnsupportedClassVersionError olderJdk) {
            stop("JDK 25 is needed, and this is JDK " + System.getProperty("java.specification.version"));
        } catch (LinkageError | IllegalArgumentException cannotRun) {
            stop(cannotRun.getMessage() != null ? cannotRun.getMessage() : String.valueOf(cannotRun.getCause()));
        }
    }

    private static void stop(String reason) {
        System.err.println(reason.startsWith("gosched") ? reason : "gosched: " + reason);
        System.exit(1);
    }
}
