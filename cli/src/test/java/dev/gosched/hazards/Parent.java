package dev.gosched.hazards;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Prints each different thing that a child process inherits, from Ms that have run hogs, been idle and polled sockets. */
public final class Parent {
    /** The kernel's slice and priority, the cores, the blocked signals, the timer slack and the open descriptors. */
    public static final String INHERITANCE = "echo $(grep -hsE '^(se.slice|policy|prio|Cpus_allowed_list|SigBlk)'"
            + " /proc/self/sched /proc/self/status; cat /proc/self/timerslack_ns; ls /proc/self/fd)";

    private final Set<String> inherited = ConcurrentHashMap.newKeySet();

    void main() {
        Hogs hogs = new Hogs().start().awaitFrozen();
        new Crew().start(2, () -> Sockets.exchange(2)).await();
        new Crew().start(2, this::spawn).await();
        hogs.stop();
        for (int i = 0; i < 4; i++) new Crew().start(2, this::spawn).await();
        inherited.forEach(System.out::print);
    }

    private void spawn() throws IOException {
        Process child = new ProcessBuilder("sh", "-c", INHERITANCE).start();
        inherited.add(new String(child.getInputStream().readAllBytes(), UTF_8));
    }
}
