package dev.gosched.internal.jvm;

import java.lang.invoke.MethodHandle;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The JVM's management beans, for sysmon. {@code ManagementFactory} finds them through services and streams. That is
 * slow, and if the heap fills while one of its lambdas is being linked, that lambda stays broken for the whole program.
 */
public final class Management {

    private static volatile @Nullable ThreadMXBean threads;

    private static volatile @Nullable MethodHandle allocation;

    private Management() {}

    /** Whether the collector is one of the two under which a goroutine can safely be frozen. */
    public static boolean collectorAllowsFreezing() {
        for (Object collector : (List<?>) bean("getGarbageCollectorMXBeans", List.class)) {
            String name = ((GarbageCollectorMXBean) collector).getName();
            if (name.startsWith("G1") || name.startsWith("Shenandoah")) return true;
        }
        return false;
    }

    /** The CPU time of a platform thread, in nanoseconds; negative if it is not measured. */
    public static long cpuTime(Thread thread) {
        ThreadMXBean bean = threads;
        return bean == null ? -1 : bean.getThreadCpuTime(thread.threadId());
    }

    /** The bytes that a platform thread, and the virtual threads on it, have allocated; 0 if that is not measured. */
    public static long allocatedBytes(Thread thread) {
        MethodHandle handle = allocation;
        try {
            return handle == null ? 0 : Math.max((long) handle.invokeExact(thread.threadId()), 0);
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
    }

    public static boolean isInNativeCall(Thread thread) {
        ThreadMXBean bean = threads;
        ThreadInfo info = bean == null ? null : bean.getThreadInfo(thread.threadId());
        return info == null || info.isInNative();
    }

    /**
     * Loads what the methods above need, unless memory or descriptors are short. The library comes first, since a class of
     * the JDK's that fails to load it stays broken for the whole program.
     */
    public static void load() {
        if (threads != null || !ServiceThreads.mayLoadClasses()) return;
        try {
            Jdk.staticMethod(Jdk.type("jdk.internal.loader.BootLoader"), "loadLibrary", void.class, String.class)
                    .invokeExact((Object) "management");
        } catch (UnsatisfiedLinkError outOfDescriptors) {
            return;
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
        ThreadMXBean bean = (ThreadMXBean) bean("getThreadMXBean", ThreadMXBean.class);
        allocation = Jdk.staticMethod(
                Jdk.type("sun.management.ThreadImpl"), "getThreadAllocatedMemory0", long.class, long.class);
        threads = bean;
    }

    public static boolean isLoaded() {
        return threads != null;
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
