package dev.gosched.internal.jvm;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ThreadMXBean;
import java.util.List;

/**
 * The JVM's management beans, for sysmon. {@code ManagementFactory} finds them through services and streams. That is slow,
 * and a lambda of the JDK's that is linked just as the heap fills stays broken for the whole program.
 */
public final class Management {
    private Management() {}

    public static boolean usesG1() {
        for (Object collector : (List<?>) bean("getGarbageCollectorMXBeans", List.class)) {
            if (((GarbageCollectorMXBean) collector).getName().startsWith("G1 ")) return true;
        }
        return false;
    }

    static ThreadMXBean threads() {
        return (ThreadMXBean) bean("getThreadMXBean", ThreadMXBean.class);
    }

    private static Object bean(String getter, Class<?> type) {
        try {
            return Jdk.staticMethod(Jdk.type("sun.management.ManagementFactoryHelper"), getter, type)
                    .invokeExact();
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
    }
}
