package dev.gosched.hazards;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.function.Function;

/** An {@link Application} and its own copy of gosched, in a class loader of their own, as a server has them. */
final class Deployment {
    private final URLClassLoader loader;
    private final Function<String, Object> application;

    @SuppressWarnings("unchecked")
    Deployment(String jar) throws IOException, ReflectiveOperationException {
        URL programs = Deployment.class.getProtectionDomain().getCodeSource().getLocation();
        loader = new URLClassLoader(
                new URL[] {programs, Path.of(jar).toUri().toURL()}, ClassLoader.getPlatformClassLoader());
        application = (Function<String, Object>) loader.loadClass("dev.gosched.hazards.Application")
                .getConstructor()
                .newInstance();
    }

    Object run(String job) {
        return application.apply(job);
    }

    WeakReference<ClassLoader> undeploy() throws IOException {
        loader.close();
        return new WeakReference<>(loader);
    }

    static void awaitCollection(WeakReference<ClassLoader> loader) {
        Watchdog.await("the class loader to be collected", () -> {
            System.gc();
            return loader.refersTo(null);
        });
    }

    static boolean hasThread(String prefix) {
        return Thread.getAllStackTraces().keySet().stream()
                .anyMatch(thread -> thread.getName().startsWith(prefix));
    }
}
