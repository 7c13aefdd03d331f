package dev.gosched.hazards;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A host without gosched, which runs an application that bundles the given jar, and closes its class loader. */
final class Undeploying {
    void main(String[] args) throws Exception {
        URL[] bundled = {Path.of(args[0]).toUri().toURL()};
        try (var application = new URLClassLoader(bundled, ClassLoader.getPlatformClassLoader());
                var goroutines = (ExecutorService) application
                        .loadClass("dev.gosched.Go")
                        .getMethod("newExecutor")
                        .invoke(null)) {
            System.out.println(goroutines.submit(() -> Sockets.exchange(50)).get() + " bytes in the application");
        }
        try (var own = Executors.newVirtualThreadPerTaskExecutor()) {
            System.out.println(own.submit(() -> Sockets.exchange(10)).get() + " bytes in the host");
        }
    }
}
