package dev.gosched.internal.observe.trace;

import dev.gosched.internal.queue.SpinLock;
import dev.gosched.internal.scope.Wrapper;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Numbers what events refer to, from 1: the classes of goroutines' bodies, and the reasons for waits. They are put into
 * words only when the trace is written.
 */
final class Labels {
    private static final List<String> NOT_USER_CODE = List.of("dev.gosched.", "java.", "jdk.");

    /** @param spawn where a goroutine with this body was first seen to start */
    record Label(Object key, @Nullable Throwable spawn) {
        /** A lambda's class has no useful name, so it is known by the line that started it. */
        String asOrigin() {
            if (!(key instanceof Class<?> type)) return "";
            String own = Wrapper.sourceName(type).replaceFirst(".*\\.", "");
            if (!type.isHidden() || spawn == null || !isUserCode(type.getName())) return own;
            return Stream.of(spawn.getStackTrace())
                    .filter(frame -> isUserCode(frame.getClassName()))
                    .findFirst()
                    .filter(frame -> frame.getFileName() != null && frame.getLineNumber() > 0)
                    .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
                    .orElse(own);
        }

        /** A thread's blocker is usually a private part of the class that the program knows. */
        String asReason() {
            if (!(key instanceof Class<?> blocker)) return key.toString();
            if (blocker.getName().endsWith("$ConditionObject")) return "Condition";
            return blocker.getName().replaceFirst("\\$.*", "").replaceFirst(".*\\.", "");
        }
    }

    private final SpinLock lock = new SpinLock();
    private final IdentityHashMap<Object, Integer> ids = new IdentityHashMap<>();
    private final List<Label> labels = new ArrayList<>(List.of(new Label("", null)));

    private static boolean isUserCode(String className) {
        return NOT_USER_CODE.stream().noneMatch(className::startsWith);
    }

    /** Gives 0 for null, and once there are too many. A spawn costs a stack trace, so callers remember the answer. */
    int idOf(@Nullable Object key, boolean spawning) {
        if (key == null) return 0;
        Label label = new Label(key, spawning ? new Throwable() : null);
        lock.acquire();
        try {
            Integer id = ids.get(key);
            if (id != null) {
                if (labels.get(id).spawn == null) labels.set(id, label);
                return id;
            }
            if (labels.size() > Chunk.MAX_EXTRA) return 0;
            labels.add(label);
            ids.put(key, labels.size() - 1);
            return labels.size() - 1;
        } finally {
            lock.release();
        }
    }

    /** By number. */
    List<Label> all() {
        lock.acquire();
        try {
            return List.copyOf(labels);
        } finally {
            lock.release();
        }
    }
}
