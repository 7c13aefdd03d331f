package dev.gosched.internal.observe;

import dev.gosched.diag.CpuGroupInfo;
import dev.gosched.diag.LatencyBucket;
import dev.gosched.diag.SchedulerMXBean;
import dev.gosched.internal.observe.metrics.Readings;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.Scheduler;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** Reads each figure when it is asked for. */
final class SchedulerBean implements SchedulerMXBean {
    private static final long LATENCY_PERIOD = 60_000_000_000L;

    private final Scheduler scheduler;

    SchedulerBean(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** False while the program, or a copy of gosched in another class loader, has the name. */
    boolean register() {
        try {
            MBeanServer server = ManagementFactory.getPlatformMBeanServer();
            ObjectName name = new ObjectName(NAME);
            if (server.isRegistered(name)) return false;
            server.registerMBean(this, name);
            return true;
        } catch (InstanceAlreadyExistsException registeredMeanwhile) {
            return false;
        } catch (JMException refused) {
            throw new IllegalStateException("could not register " + NAME, refused);
        }
    }

    static void unregister() {
        try {
            ManagementFactory.getPlatformMBeanServer().unregisterMBean(new ObjectName(NAME));
        } catch (JMException alreadyGone) {
            // A server may remove an application's beans itself.
        }
    }

    @Override
    public int getProcs() {
        return scheduler.stats().procs();
    }

    @Override
    public int getIdleProcs() {
        return scheduler.stats().idleProcs();
    }

    @Override
    public int getThreads() {
        return scheduler.stats().threads();
    }

    @Override
    public int getIdleThreads() {
        return scheduler.stats().idleThreads();
    }

    @Override
    public long getGoroutines() {
        return scheduler.stats().goroutines();
    }

    @Override
    public int getGlobalQueue() {
        return scheduler.stats().globalQueue();
    }

    @Override
    public int[] getLocalQueues() {
        return scheduler.processors().stream().mapToInt(Processor::waiting).toArray();
    }

    @Override
    public int getPreemptedQueue() {
        return scheduler.stats().preempted();
    }

    @Override
    public long getSpawned() {
        return scheduler.stats().spawned();
    }

    @Override
    public long getSwitches() {
        return scheduler.stats().dispatches();
    }

    @Override
    public long getSteals() {
        return scheduler.stats().steals();
    }

    @Override
    public long getHandOffs() {
        return scheduler.stats().handOffs();
    }

    @Override
    public boolean isFreezingHogs() {
        return scheduler.stats().freezes();
    }

    @Override
    public long getPreemptions() {
        return scheduler.stats().preemptions();
    }

    @Override
    public long getLatencyP50Nanos() {
        return latency(0.5);
    }

    @Override
    public long getLatencyP99Nanos() {
        return latency(0.99);
    }

    @Override
    public long getLatencyMaxNanos() {
        return latency(1);
    }

    @Override
    public List<LatencyBucket> getLatencyHistogram() {
        return Latency.SHARED.histogram(LATENCY_PERIOD);
    }

    @Override
    public long getOldestRunnableNanos() {
        return Readings.oldestWait(scheduler.stats());
    }

    @Override
    public Map<String, CpuGroupInfo> getCpuGroups() {
        return Readings.groups();
    }

    @Override
    public CpuGroupInfo cpuGroup(String name) {
        return Readings.of(Readings.existingGroup(name));
    }

    @Override
    public String dump() {
        return Census.dump(scheduler).text();
    }

    private long latency(double part) {
        return Latency.SHARED.recent(scheduler, LATENCY_PERIOD).quantile(part);
    }
}
