package dev.gosched.internal.observe.trace;

import dev.gosched.internal.observe.trace.Step.G;
import dev.gosched.internal.observe.trace.Step.Kind;
import dev.gosched.internal.observe.trace.Step.M;
import dev.gosched.internal.sched.SchedulerListener.Cause;
import dev.gosched.internal.sched.SchedulerListener.Stop;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The first pass over a recording, which finds what only later events tell: names, when blocking calls began, and where
 * everything was as the trace begins. That is the place that a G leaves at its first event or, if it has none, the place
 * that it still has in the {@link Snapshot}.
 */
final class Survey {
    /** The reason of each step that gives the state at the start. */
    static final String EARLIER = "earlier";

    private static final String UNKNOWN_REASON = "unknown";
    private static final int MAX_NAME_LENGTH = 200;

    /** In the order of their indexes. */
    final Map<Long, G> goroutines = new LinkedHashMap<>();

    final Map<Integer, M> machines = new HashMap<>();

    /** The Ps that were held at the start, by M. */
    final Map<Integer, Integer> heldAtStart = new HashMap<>();

    /** Moves that put the Gs in their first places. Those in one queue come in about the order in which they leave it. */
    final List<Step> atStart = new ArrayList<>();

    /** Moves into blocking calls, the earliest first. */
    final Queue<Step> blockings = new PriorityQueue<>(Comparator.comparingLong(Step::time));

    private final Recording recording;
    private final Map<Integer, Integer> victims = new HashMap<>();
    private final Map<Integer, Long> lastActive = new HashMap<>();
    private final Set<Integer> knowsP = new HashSet<>();
    private final Set<Integer> knowsG = new HashSet<>();

    Survey(Recording recording) {
        this.recording = recording;
        recording.forEach(this::look);
        recording.snapshot().processors().forEach(this::holds);
        recording.snapshot().goroutines().forEach(this::complete);
        for (G g : goroutines.values()) {
            // A pool's threads differ only in their numbers.
            if (g.origin.isEmpty()) g.origin = ("virtual thread " + g.name.replaceAll("\\d+", "#")).strip();
            else if (g.name.isEmpty()) g.name = g.origin;
        }
    }

    private void look(Chunk chunk, int i) {
        Event event = chunk.event(i);
        int m = chunk.m(i);
        if (m >= 0) machines.computeIfAbsent(m, M::new);
        if (m >= 0 && !event.isQueueing())
            holds(m, event == Event.ACQUIRED || event == Event.HANDED_OFF ? -1 : chunk.p(i));
        if (event == Event.STOLE) victims.put(m, chunk.extra(i));

        G g = goroutines.get(chunk.g(i));
        if (g == null && chunk.g(i) != 0) {
            g = add(chunk.g(i));
            findStart(g, chunk, i);
        }
        if (g != null) describe(g, chunk, i);
        if (g != null && !event.isQueueing()) knowsG.add(m);

        long time = chunk.time(i) - recording.start();
        if (event == Event.HANDED_OFF && g != null) {
            long began = Math.max(time - (long) chunk.extra(i) * CpuMark.TICK, lastActive.getOrDefault(m, 0L));
            blockings.add(new Step(began, Kind.BLOCKED, g, chunk.p(i), m, ""));
        } else if (event != Event.RELEASED) {
            lastActive.put(m, time);
        }
    }

    private G add(long id) {
        G g = new G(id, goroutines.size());
        goroutines.put(id, g);
        return g;
    }

    private void holds(int m, int p) {
        machines.computeIfAbsent(m, M::new);
        if (knowsP.add(m) && p >= 0) heldAtStart.put(m, p);
    }

    private void describe(G g, Chunk chunk, int i) {
        Event event = chunk.event(i);
        String text = chunk.text(i);
        if (text != null && event == Event.GROUPED) g.group = shortened(text);
        else if (text != null && !event.isQueueing()) g.name = shortened(text);
        boolean hasOrigin = switch (event) {
            case QUEUED, QUEUED_NEXT -> chunk.cause(i) == Cause.SPAWNED;
            case STOPPED -> chunk.stop(i) != Stop.PARKED;
            case RUNNING, RELEASED, PREEMPTED -> true;
            case STOLE, GROUPED, ACQUIRED, HANDED_OFF -> false;
        };
        if (hasOrigin) g.origin = recording.origin(chunk.extra(i));
    }

    private void findStart(G g, Chunk chunk, int i) {
        int p = chunk.p(i);
        int m = chunk.m(i);
        switch (chunk.event(i)) {
            case QUEUED, QUEUED_NEXT -> findQueueLeft(g, chunk.cause(i), m, chunk.extra(i));
            case RUNNING -> begins(g, Kind.LOCAL_QUEUE, p, -1, EARLIER);
            case ACQUIRED -> begins(g, chunk.extra(i) == 1 ? Kind.PREEMPTED : Kind.BLOCKED, -1, m, EARLIER);
            case HANDED_OFF -> begins(g, Kind.BLOCKED, -1, m, EARLIER);
            case RELEASED, PREEMPTED, STOPPED -> begins(g, p >= 0 ? Kind.RUNNING : Kind.BLOCKED, p, m, EARLIER);
            case STOLE, GROUPED -> {}
        }
    }

    private void findQueueLeft(G g, Cause cause, int m, int extra) {
        switch (cause) {
            case WOKEN -> begins(g, Kind.WAITING, -1, -1, reason(extra));
            case SHARED, DEFERRED -> begins(g, Kind.GLOBAL_QUEUE, -1, -1, EARLIER);
            case STOLEN -> begins(g, Kind.LOCAL_QUEUE, victims.getOrDefault(m, -1), -1, EARLIER);
            case OVERFLOWED, RETIRED -> begins(g, Kind.LOCAL_QUEUE, extra - 1, -1, EARLIER);
            case DISPLACED, SLICE_ENDED -> begins(g, Kind.RUN_NEXT, extra - 1, -1, EARLIER);
            default -> {} // it is new, or was between two places
        }
    }

    private void complete(Snapshot.Found found) {
        G g = goroutines.get(found.id());
        if (g == null) {
            String why = found.place() == Kind.WAITING ? reason(found.reason()) : EARLIER;
            g = add(found.id());
            begins(g, found.place(), found.p(), found.m(), why);
        }
        if (!found.name().isEmpty()) g.name = shortened(found.name());
        g.origin = recording.origin(found.origin());
        if (!found.group().equals(Traits.DEFAULT_GROUP)) g.group = shortened(found.group());
    }

    /** The first events of a live trace can be missed, so a place may make no sense. The G then begins at its first move. */
    private void begins(G g, Kind place, int p, int m, String why) {
        if (place.compareTo(Kind.LOCAL_QUEUE) <= 0 && p < 0) return;
        if (place.isOnM() && !knowsG.add(m)) return;
        if (place.isOnM()) machines.computeIfAbsent(m, M::new);
        atStart.add(new Step(0, place, g, p, m, why));
    }

    String reason(int label) {
        return label == 0 ? UNKNOWN_REASON : recording.reason(label);
    }

    static String shortened(@Nullable String name) {
        if (name == null || name.length() <= MAX_NAME_LENGTH) return name == null ? "" : name;
        boolean splitsPair = Character.isHighSurrogate(name.charAt(MAX_NAME_LENGTH - 1));
        return name.substring(0, splitsPair ? MAX_NAME_LENGTH - 1 : MAX_NAME_LENGTH) + "…";
    }
}
