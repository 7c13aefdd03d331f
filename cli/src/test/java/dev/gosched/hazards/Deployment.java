package dev.gosched.hazards;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Predicate;

/** An {@link Application} and its own copy of gosched, in a class loader of their own, as a server has them. */
final class Deployment {
    // A collection stops the threads that have to end first, and the compiler, which holds a class while it works on
    // it.
    private static final long ROOM_BETWEEN_COLLECTIONS = 20_000_000;

    private final URLClassLoader loader;
    private final Function<String, Object> application;

    Deployment(String jar) throws IOException, ReflectiveOperationException {
        this(jar, _ -> false);
    }

    /** The class loader behaves as a closed one towards the classes that {@code isMissing} picks. */
    @SuppressWarnings("unchecked")
    Deployment(String jar, Predicate<String> isMissing) throws IOException, ReflectiveOperationException {
        URL programs = Deployment.class.getProtectionDomain().getCodeSource().getLocation();
        URL[] path = {programs, Path.of(jar).toUri().toURL()};
        loader = new Loader(path, isMissing);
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
            LockSupport.parkNanos(ROOM_BETWEEN_COLLECTIONS);
            return loader.refersTo(null);
        });
    }

    static boolean hasThread(String prefix) {
        return Thread.getAllStackTraces().keySet().stream()
                .anyMatch(thread -> thread.getName().startsWith(prefix));
    }

    private static final class Loader extends URLClassLoader {
        static {
            registerAsParallelCapable(); // or a wait for one class would hold up every other
        }

        private final Predicate<String> isMissing;

        Loader(URL[] path, Predicate<String> isMissing) {
            super(path, ClassLoader.getPlatformClassLoader());
            this.isMissing = isMissing;
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (isMissing.test(name)) throw new ClassNotFoundException(name);
            return super.findClass(name);
        }
    }
}
