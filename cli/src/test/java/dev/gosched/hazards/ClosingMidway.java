package dev.gosched.hazards;

import java.lang.ref.WeakReference;
import java.util.concurrent.CompletableFuture;
import jdk.jfr.FlightRecorder;

/** Undeploys an application just as its copy of gosched, from the given jar, loads the named class. */
final class ClosingMidway {
    void main(String[] args) throws Exception {
        FlightRecorder.getFlightRecorder();
        Deployment.awaitCollection(closeAt(args[0], args[1]));
        System.out.println("collected");
    }

    private static WeakReference<ClassLoader> closeAt(String jar, String lastClass) throws Exception {
        var reached = new CompletableFuture<Void>();
        var closed = new CompletableFuture<Void>();
        var deployment = new Deployment(jar, name -> {
            if (!name.equals(lastClass)) return false;
            reached.complete(null);
            closed.join();
            return true;
        });
        Watchdog.await(lastClass, () -> deployment.run("compute") != null && reached.isDone());
        WeakReference<ClassLoader> loader = deployment.undeploy();
        closed.complete(null);
        return loader;
    }
}
