package dev.gosched.agent;

import dev.gosched.internal.jvm.release.Release;
import java.lang.instrument.Instrumentation;

/**
 * The entry point of {@code -javaagent:gosched.jar}. It alone is compiled for older JDKs, so that it can tell them what is
 * wrong.
 */
public final class Agent {
    private static final String IF_UNSUPPORTED = "gosched.ifUnsupported";

    private Agent() {}

    /** Stops the JVM if gosched cannot run in it. An exception from here would make the JVM abort and dump core. */
    public static void premain(String options, Instrumentation instrumentation) {
        try {
            if (options != null && !options.isEmpty()) {
                throw new IllegalArgumentException("the agent takes no options, but got \"" + options
                        + "\"; use system properties such as -Dgosched.procs=4");
            }
            boolean mayGoWithout = mayGoWithout();
            if (takeOver(instrumentation) || mayGoWithout) return;
        } catch (IllegalArgumentException badSetting) {
            say(badSetting.getMessage());
        }
        try {
            Takeover.fail(instrumentation);
        } catch (UnsupportedClassVersionError olderJdk) {
            System.exit(1);
        }
    }

    private static boolean mayGoWithout() {
        String given = System.getProperty(IF_UNSUPPORTED, "");
        String choice = given.trim();
        if (choice.isEmpty() || choice.equalsIgnoreCase("exit")) return false;
        if (choice.equalsIgnoreCase("warn")) return true;
        throw new IllegalArgumentException(IF_UNSUPPORTED + " must be exit or warn, not \"" + given + "\"");
    }

    /** If this JVM is unsupported, says why and leaves its own scheduler in place. */
    private static boolean takeOver(Instrumentation instrumentation) {
        try {
            Takeover.asAgent(instrumentation);
            return true;
        } catch (UnsupportedClassVersionError olderJdk) {
            // The compiler copies the constant here, so its class is not loaded.
            say(Release.SUPPORTED + " is needed, and this is JDK " + System.getProperty("java.specification.version"));
        } catch (LinkageError cannotRun) {
            say(cannotRun.getMessage() != null ? cannotRun.getMessage() : String.valueOf(cannotRun.getCause()));
        }
        return false;
    }

    private static void say(String reason) {
        System.err.println(reason.startsWith("gosched") ? reason : "gosched: " + reason);
    }
}
