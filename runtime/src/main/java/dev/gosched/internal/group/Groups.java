package dev.gosched.internal.group;

import dev.gosched.internal.jvm.Management;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The process's groups. They cost nothing until the program first asks for one by name. */
public final class Groups {
    public static final int MAX_GROUPS = 65_536;
    public static final int MAX_NAME_LENGTH = 200;

    public static final Group DEFAULT = new Group("default");

    private static final ConcurrentHashMap<String, Group> BY_NAME = new ConcurrentHashMap<>();
    private static final AtomicInteger COUNT = new AtomicInteger(1);
    private static final ThreadLocal<@Nullable Stay> OF_OTHER_THREAD = new ThreadLocal<>();

    private static volatile boolean inUse;

    private record Stay(Group group, long cpuAtEntry) {}

    private Groups() {}

    public static boolean areInUse() {
        return inUse;
    }

    /** The one group of that name, which is made if need be. */
    public static Group named(String name) {
        Objects.requireNonNull(name, "the name of a CPU group is null");
        Group known = find(name);
        if (!inUse) inUse = true;
        return known != null ? known : BY_NAME.computeIfAbsent(name, Groups::create);
    }

    public static @Nullable Group find(String name) {
        return name.equals(DEFAULT.name()) ? DEFAULT : BY_NAME.get(name);
    }

    /** The default group first. */
    public static List<Group> all() {
        List<Group> all = new ArrayList<>(List.of(DEFAULT));
        all.addAll(BY_NAME.values());
        return all;
    }

    /** The group that the calling thread has entered, if gosched does not schedule that thread. */
    public static Group ofOtherThread() {
        Stay stay = OF_OTHER_THREAD.get();
        return stay == null ? DEFAULT : stay.group;
    }

    /**
     * Moves a thread that gosched does not schedule. The group that it leaves is charged only if it is a platform
     * thread.
     */
    public static void moveOtherThreadTo(Group group) {
        Thread thread = Thread.currentThread();
        long cpu = thread.isVirtual() ? -1 : Management.cpuTime(thread);
        Stay stay = OF_OTHER_THREAD.get();
        if (stay != null && stay.cpuAtEntry >= 0 && cpu >= 0) stay.group.addCpuTime(cpu - stay.cpuAtEntry);
        if (group == DEFAULT) OF_OTHER_THREAD.remove();
        else OF_OTHER_THREAD.set(new Stay(group, cpu));
    }

    private static Group create(String name) {
        if (name.isBlank() || name.length() > MAX_NAME_LENGTH) {
            throw new IllegalArgumentException("the name of a CPU group must have from 1 to " + MAX_NAME_LENGTH
                    + " characters and not be blank, but this one has " + name.length()
                    + (name.isBlank() ? " and is blank" : ""));
        }
        if (COUNT.getAndUpdate(count -> Math.min(count + 1, MAX_GROUPS)) == MAX_GROUPS) {
            throw new IllegalStateException("there are " + MAX_GROUPS + " CPU groups already, which is the limit");
        }
        return new Group(name);
    }
}
