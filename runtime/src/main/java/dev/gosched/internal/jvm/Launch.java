package dev.gosched.internal.jvm;

import java.util.List;
import jdk.internal.misc.VM;

/** How this JVM was started. */
public final class Launch {
    private Launch() {}

    /** Whether a switch that is off by default, such as {@code DisableExplicitGC}, was turned on. The last mention wins. */
    public static boolean turnedOn(String flag) {
        String[] given = VM.getRuntimeArguments();
        List<String> arguments = given == null ? List.of() : List.of(given);
        return arguments.lastIndexOf("-XX:+" + flag) > arguments.lastIndexOf("-XX:-" + flag);
    }

    public static long userId() {
        return VM.geteuid();
    }
}
