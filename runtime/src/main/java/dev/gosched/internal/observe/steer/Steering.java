package dev.gosched.internal.observe.steer;

import dev.gosched.internal.group.Group;
import dev.gosched.internal.group.Groups;
import dev.gosched.internal.jvm.Management;
import dev.gosched.internal.observe.metrics.Readings;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.text.Text;
import org.jspecify.annotations.Nullable;

/** Each command returns a line that says what it did, or throws {@link IllegalArgumentException} and changes nothing. */
public final class Steering {
    private Steering() {}

    /** Makes the group if need be. A setting that is null stays as it is. */
    public static String configure(String name, @Nullable Integer weight, @Nullable Double limit) {
        apply(new Group(name), weight, limit); // a trial, so that a bad value makes no group
        boolean isNew = Groups.find(name) == null;
        Management.load();
        Group group = Groups.named(name);
        apply(group, weight, limit);
        return (isNew ? "the new CPU group " : "the CPU group ") + Text.quoted(name) + " has weight " + group.weight()
                + (group.hasLimit() ? " and a limit of " + group.limit() + " cores\n" : " and no limit\n");
    }

    private static void apply(Group group, @Nullable Integer weight, @Nullable Double limit) {
        if (weight != null) group.setWeight(weight);
        if (limit != null) group.setLimit(limit);
    }

    public static String move(Goroutine g, String groupName) {
        Group from = g.group();
        g.setGroup(Readings.existingGroup(groupName));
        return "moved goroutine " + g.id() + " from " + Text.quoted(from.name()) + " to " + Text.quoted(groupName)
                + "\n";
    }

    public static String interrupt(Goroutine g) {
        Fiber fiber = Fiber.of(g);
        if (fiber == null) {
            throw new IllegalArgumentException(
                    "goroutine " + g.id() + (g.hasStarted() ? " has ended" : " has not started"));
        }
        fiber.thread().interrupt();
        return "interrupted goroutine " + g.id() + "\n";
    }
}
