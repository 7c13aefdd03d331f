package dev.gosched.internal.observe.trace;

import dev.gosched.internal.queue.SpinLock;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the classes of goroutines' bodies, from 1, and names them. A lambda's class has no useful name, so it is known
 * by the line that first started it. That costs one stack trace for each class, and none for each goroutine.
 */
final class Origins {
    private static final List<String> NOT_USER_CODE = List.of("dev.gosched.", "java.", "jdk.");

    private record Origin(Class<?> type, @Nullable Throwable firstSpawn) {
        String name() {
            String own = type.getName().replaceFirst("\\$\\$Lambda.*", "").replaceFirst(".*\\.", "");
            if (!type.isHidden() || firstSpawn == null || !isUserCode(type.getName())) return own;
            return Stream.of(firstSpawn.getStackTrace())
                    .filter(frame -> isUserCode(frame.getClassName()))
                    .findFirst()
                    .filter(frame -> frame.getFileName() != null && frame.getLineNumber() > 0)
                    .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
                    .orElse(own);
        }
    }

    private final SpinLock lock = new SpinLock();
    private final IdentityHashMap<Class<?>, Integer> ids = new IdentityHashMap<>();
    private final List<Origin> origins = new ArrayList<>();

    private static boolean isUserCode(String className) {
        return NOT_USER_CODE.stream().noneMatch(className::startsWith);
    }

    /** Gives 0 once there are too many. */
    int idOf(Class<?> type, boolean spawning) {
        Origin origin = new Origin(type, spawning ? new Throwable() : null);
        lock.acquire();
        try {
            if (!ids.containsKey(type) && origins.size() < Chunk.MAX_EXTRA) {
                origins.add(origin);
                ids.put(type, origins.size());
            }
            return ids.getOrDefault(type, 0);
        } finally {
            lock.release();
        }
    }

    /** By number; the first is empty. */
    List<String> names() {
        List<Origin> all;
        lock.acquire();
        try {
            all = List.copyOf(origins);
        } finally {
            lock.release();
        }
        return Stream.concat(Stream.of(""), all.stream().map(Origin::name)).toList();
    }
}
