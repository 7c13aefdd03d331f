package dev.gosched.hazards;

import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.concurrent.locks.LockSupport;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import jdk.jfr.FlightRecorder;

/** A host with JMX and the Flight Recorder but no gosched, which twice deploys an application that bundles the given jar. */
final class Redeploying {
    private static final int PAUSES = 40;

    private final MBeanServer beans = ManagementFactory.getPlatformMBeanServer();

    void main(String[] args) throws Exception {
        FlightRecorder.getFlightRecorder();
        Deployment.awaitCollection(useEverything(new Deployment(args[0])));
        System.out.println("collected");
        Deployment.awaitCollection(wakeRepeatedly(new Deployment(args[0])));
        System.out.println("collected again");
        Watchdog.await("every thread to end", () -> {
            System.gc();
            return !Deployment.hasThread("gosched-");
        });
    }

    private WeakReference<ClassLoader> useEverything(Deployment deployment) throws Exception {
        var name = new ObjectName("dev.gosched:type=Scheduler");
        deployment.run("freeze");
        deployment.run("features");
        Watchdog.await("the bean", () -> deployment.run("spawn") != null && beans.isRegistered(name));
        return deployment.undeploy();
    }

    /** The pauses lie around the time at which the threads end. Only a running sysmon lets all the hogs begin. */
    private static WeakReference<ClassLoader> wakeRepeatedly(Deployment deployment) throws Exception {
        for (int i = 0; i < PAUSES; i++) {
            deployment.run(i % 2 == 0 ? "timer" : "spawn");
            LockSupport.parkNanos(i * 1_000_000L);
        }
        for (int i = 0; i < 2; i++) {
            Watchdog.await(
                    "rest", () -> !Deployment.hasThread("gosched-sysmon") && !Deployment.hasThread("gosched-freezer"));
            deployment.run("freeze");
        }
        return deployment.undeploy();
    }
}
