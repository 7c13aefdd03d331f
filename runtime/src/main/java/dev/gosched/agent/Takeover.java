package dev.gosched.agent;

import dev.gosched.internal.Assembly;
import dev.gosched.internal.jvm.SourceFiles;
import java.lang.instrument.Instrumentation;
import java.util.Map;
import java.util.Set;

/** Makes gosched the JDK's scheduler of virtual threads, before a program's first line runs. */
public final class Takeover {
    private Takeover() {}

    /**
     * Runs a source file, for {@code bin/gosched run}. It needs no agent, which would slow the start and the end of every
     * virtual thread.
     */
    public static void main(String[] fileAndArguments) throws Throwable {
        try {
            Assembly.startAsJdkDefault();
        } catch (IllegalArgumentException badSetting) {
            System.err.println(badSetting.getMessage());
            System.exit(1);
        }
        SourceFiles.launch(fileAndArguments);
    }

    static void asAgent(Instrumentation instrumentation) {
        Map<String, Set<Module>> opens = Map.of("java.lang", Set.of(Takeover.class.getModule()));
        instrumentation.redefineModule(Object.class.getModule(), Set.of(), Map.of(), opens, Set.of(), Map.of());
        Assembly.startAsJdkDefault();
    }
}
