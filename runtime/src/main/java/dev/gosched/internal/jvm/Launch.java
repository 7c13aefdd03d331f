package dev.gosched.internal.jvm;

import java.util.List;
import jdk.internal.misc.VM;

/** How this JVM was started. */
public final class Launch {
    static {
        Jdk.check();
    }

    private Launch() {}

    /** Whether a switch that is off by default, such as {@code DisableExplicitGC}, was turned on. The last mention wins. */
    public static boolean turnedOn(String flag) {
        List<String> arguments = arguments();
        return arguments.lastIndexOf("-XX:+".concat(flag)) > arguments.lastIndexOf("-XX:-".concat(flag));
    }

    /** Whether a native agent whose option contains this text was loaded at the start.  */
    public static boolean hasNativeAgent(String text) {
        for (String option : arguments()) {
            boolean loadsAgent =
                    option.startsWith("-agentlib:") || option.startsWith("-agentpath:") || option.startsWith("-Xrun");
            if (loadsAgent && option.contains(text)) return true;
        }
        return false;
    }

    public static boolean isDebugged() {
        return hasNativeAgent("jdwp");
    }

    private static List<String> arguments() {
        String[] given = VM.getRuntimeArguments();
        return given == null ? List.of() : List.of(given);
    }

    public static long userId() {
        return VM.geteuid();
    }
}
