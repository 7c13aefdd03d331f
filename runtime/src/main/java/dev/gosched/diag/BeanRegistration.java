package dev.gosched.diag;

import dev.gosched.internal.sched.Uncaught;
import java.lang.management.ManagementFactory;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.ObjectName;

/** Registers the bean by being loaded, which the observers ask for once the process uses JMX. */
final class BeanRegistration {
    static {
        try {
            ManagementFactory.getPlatformMBeanServer()
                    .registerMBean(Diagnostics.scheduler(), new ObjectName(SchedulerMXBean.NAME));
        } catch (InstanceAlreadyExistsException registered) {
            // By the program, or by a copy of gosched in another class loader.
        } catch (JMException refused) {
            Uncaught.report(refused);
        }
    }

    private BeanRegistration() {}
}
