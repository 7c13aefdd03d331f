package dev.gosched.testkit.internal.run;

import java.net.URL;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells the program's classes from those of the JDK, of gosched and of the tools that run a test. */
public final class Origins {
    // Test tools and loggers keep caches, so switch points inside them would differ from one run of a seed to the next.
    private static final List<String> TOOLS = List.of(
            "ch.qos.logback.",
            "com.intellij.rt.",
            "net.bytebuddy.",
            "net.jqwik.",
            "org.apache.logging.",
            "org.apache.maven.surefire.",
            "org.assertj.",
            "org.gradle.",
            "org.hamcrest.",
            "org.jacoco.",
            "org.junit.",
            "org.mockito.",
            "org.opentest4j.",
            "org.slf4j.",
            "org.testng.",
            "worker.org.gradle.");
    private static final List<String> JDK = List.of("java.", "jdk.", "sun.");

    private static final String RUNTIME = locationOf(Stage.runtimeClass().getProtectionDomain());
    private static final String KIT = locationOf(Origins.class.getProtectionDomain());

    private Origins() {}

    public static boolean isProgram(Class<?> type) {
        return isProgram(type.getModule(), type.getName(), type.getProtectionDomain());
    }

    /** Whether a class is the test's own or that of a library which it uses. */
    public static boolean isProgram(Module module, String name, @Nullable ProtectionDomain domain) {
        ClassLoader loader = module.getClassLoader();
        if (loader == null || loader == ClassLoader.getPlatformClassLoader()) return false;
        if (module.isNamed() && module.getName().startsWith("jdk.")) return false;
        if (startsWithAny(name, JDK) || startsWithAny(name, TOOLS)) return false;
        return !isGosched(name, domain, RUNTIME) && !isGosched(name, domain, KIT);
    }

    /** The code under test is whatever has not been packed into a jar. */
    public static boolean isUnderTest(@Nullable ProtectionDomain domain) {
        return !locationOf(domain).contains(".jar");
    }

    static boolean isRuntime(Class<?> type) {
        return isGosched(type.getName(), type.getProtectionDomain(), RUNTIME);
    }

    private static boolean isGosched(String name, @Nullable ProtectionDomain domain, String location) {
        return name.startsWith("dev.gosched.") && locationOf(domain).equals(location);
    }

    static boolean startsWithAny(String name, List<String> prefixes) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) return true;
        }
        return false;
    }

    private static String locationOf(@Nullable ProtectionDomain domain) {
        CodeSource source = domain == null ? null : domain.getCodeSource();
        URL location = source == null ? null : source.getLocation();
        return location == null ? "" : location.toString();
    }
}
