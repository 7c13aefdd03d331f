package dev.gosched.internal.jvm;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The JVM's management beans, for sysmon. {@code ManagementFactory} finds them through services and streams. That is slow,
 * and a lambda of the JDK's that is linked just as the heap fills stays broken for the whole program.
 */
public final class Management {
    // Found on first use, to keep it out of start-up.
    private static volatile @Nullable ThreadMXBean threads;

    private Management() {}

    public static boolean usesG1() {
        for (Object collector : (List<?>) bean("getGarbageCollectorMXBeans", List.class)) {
            if (((GarbageCollectorMXBean) collector).getName().startsWith("G1 ")) return true;
        }
        return false;
    }

    /** The CPU time of a platform thread, in nanoseconds; negative if it is not measured. */
    public static long cpuTime(Thread thread) {
        ThreadMXBean bean = threads();
        return bean == null ? -1 : bean.getThreadCpuTime(thread.threadId());
    }

    public static boolean isInNativeCall(Thread thread) {
        ThreadMXBean bean = threads();
        ThreadInfo info = bean == null ? null : bean.getThreadInfo(thread.threadId());
        return info == null || info.isInNative();
    }

    private static @Nullable ThreadMXBean threads() {
        try {
            if (threads == null && ServiceThreads.mayLoadClasses())
                threads = (ThreadMXBean) bean("getThreadMXBean", ThreadMXBean.class);
            return threads;
        } catch (LinkageError brokenByAFullHeap) {
            return null;
        }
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
