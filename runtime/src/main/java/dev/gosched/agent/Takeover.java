package dev.gosched.agent;

import dev.gosched.internal.Assembly;
import dev.gosched.internal.jvm.EarlyExit;
import dev.gosched.internal.jvm.Programs;
import dev.gosched.internal.jvm.UnsupportedJvmError;
import java.lang.instrument.Instrumentation;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Makes gosched the JDK's scheduler of virtual threads, before a program's first line runs. */
public final class Takeover {
    private Takeover() {}

    /**
     * Runs a source file or a jar, for {@code bin/gosched run}. It needs no agent, which would make the JVM tell JVMTI of
     * every switch.
     */
    public static void main(String[] fileAndArguments) throws Throwable {
        try {
            Assembly.startAsJdkDefault();
        } catch (IllegalArgumentException | UnsupportedJvmError cannotRun) {
            System.err.println(cannotRun.getMessage());
            System.exit(1);
        }
        if (fileAndArguments[0].toLowerCase(Locale.ROOT).endsWith(".jar")) Programs.launchJar(fileAndArguments);
        else Programs.launchSource(fileAndArguments);
    }

    static void asAgent(Instrumentation instrumentation) {
        openJdk(instrumentation);
        Assembly.startAsJdkDefault();
    }

    /** Ends the JVM from within an agent's start. */
    static void fail(Instrumentation instrumentation) {
        openJdk(instrumentation);
        EarlyExit.exit(1);
    }

    private static void openJdk(Instrumentation instrumentation) {
        Map<String, Set<Module>> opens = Map.of("java.lang", Set.of(Takeover.class.getModule()));
        instrumentation.redefineModule(Object.class.getModule(), Set.of(), Map.of(), opens, Set.of(), Map.of());
    }
}
