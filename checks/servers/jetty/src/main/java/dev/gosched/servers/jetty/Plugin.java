package dev.gosched.servers.jetty;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.UnaryOperator;

/**
 * Tidies a note. Its class is loaded afresh for each one, as an engine for scripts or templates would do. Under a Java
 * agent the JVM keeps native state for every thread that has loaded a class, and a wrong switch corrupts that state.
 */
public final class Plugin implements UnaryOperator<String> {
    static String tidy(String text) throws IOException, ReflectiveOperationException {
        URL[] jar = {Plugin.class.getProtectionDomain().getCodeSource().getLocation()};
        try (var loader = new URLClassLoader(jar, ClassLoader.getPlatformClassLoader())) {
            @SuppressWarnings("unchecked") // It is a copy of this class.
            var plugin = (UnaryOperator<String>)
                    loader.loadClass(Plugin.class.getName()).getConstructor().newInstance();
            return plugin.apply(text);
        }
    }

    @Override
    public String apply(String text) {
        return text.strip();
    }
}
