package dev.gosched.internal.observe.trace;

import dev.gosched.internal.observe.trace.Step.G;
import dev.gosched.internal.observe.trace.Step.Kind;
import dev.gosched.internal.sched.SchedulerListener.Cause;
import dev.gosched.internal.sched.SchedulerListener.Stop;
import dev.gosched.internal.wait.WaitReason;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns events into steps. Events tell what the scheduler did, and some mean nothing for the picture: a G can be queued
 * twice, and a move between queues is reported after it happened, when another M may be running that G already.
 */
final class Interpreter {
    private static final int MAX_NAME_LENGTH = 200;
    private static final Cause[] CAUSES = Cause.values();
    private static final Stop[] STOPS = Stop.values();
    private static final WaitReason[] WAIT_REASONS = WaitReason.values();
    private static final List<String> CAUSE_WORDS = Stream.of(CAUSES)
            .map(cause -> cause.name().toLowerCase(Locale.ROOT).replace('_', ' '))
            .toList();

    private static final class M {
        final int number;
        int p = -1;

        @Nullable
        G g;

        /** Whether its G has left, and is about to be queued. */
        boolean yielded;

        // Whether the survey has seen an event that tells which P, and which G, it had at the start.
        boolean knowsP;
        boolean knowsG;

        M(int number) {
            this.number = number;
        }
    }

    private final Recording recording;
    private final Map<Long, G> goroutines = new LinkedHashMap<>();
    private final Map<Integer, M> machines = new HashMap<>();
    private Consumer<Step> sink = _ -> {};
    private long now;

    Interpreter(Recording recording) {
        this.recording = recording;
        recording.forEach(this::survey);
    }

    /** In the order of their indexes. */
    Collection<G> goroutines() {
        return goroutines.values();
    }

    /** Passes on every step. Called once. */
    void run(Consumer<Step> sink) {
        this.sink = sink;
        for (M m : machines.values()) {
            if (m.p >= 0) note(Kind.ACQUIRE, null, m.p, m.number, "earlier", -1);
            if (m.g != null) move(m.g, m.p >= 0 ? Kind.RUNNING : Kind.BLOCKED, m.p, m.number, "earlier");
        }
        recording.forEach(this::interpret);
    }

    // The first pass: names, and what each M held when the trace begins, if the events before were dropped

    private void survey(Chunk chunk, int i) {
        Event event = chunk.event(i);
        G g = chunk.g(i) == 0 ? null : goroutines.computeIfAbsent(chunk.g(i), id -> new G(id, goroutines.size()));
        String threadName = chunk.threadName(i);
        if (g != null && threadName != null) g.name = shortened(threadName);
        else if (g != null && g.name.isEmpty() && event != Event.STOPPED) g.name = recording.origin(chunk.extra(i));
        if (chunk.m(i) < 0) return;

        M m = machines.computeIfAbsent(chunk.m(i), M::new);
        if (recording.dropped() == 0 || event == Event.QUEUED || event == Event.QUEUED_NEXT) return;
        if (!m.knowsP && event != Event.ACQUIRED && event != Event.HANDED_OFF) m.p = chunk.p(i);
        m.knowsP = true;
        if (!m.knowsG && g != null && event != Event.RUNNING) m.g = g;
        m.knowsG |= g != null;
    }

    private static String shortened(String name) {
        if (name.length() <= MAX_NAME_LENGTH) return name;
        boolean splitsPair = Character.isHighSurrogate(name.charAt(MAX_NAME_LENGTH - 1));
        return name.substring(0, splitsPair ? MAX_NAME_LENGTH - 1 : MAX_NAME_LENGTH) + "…";
    }

    // The second pass

    private void interpret(Chunk chunk, int i) {
        now = chunk.time(i) - recording.start();
        G g = goroutines.get(chunk.g(i));
        M m = machines.get(chunk.m(i));
        int p = chunk.p(i);
        Event event = chunk.event(i);
        if (g != null && (event == Event.QUEUED || event == Event.QUEUED_NEXT)) {
            Kind queue = p < 0 ? Kind.GLOBAL_QUEUE : event == Event.QUEUED ? Kind.LOCAL_QUEUE : Kind.RUN_NEXT;
            if (isNews(g, CAUSES[chunk.detail(i)])) move(g, queue, p, chunk.m(i), CAUSE_WORDS.get(chunk.detail(i)));
        }
        if (m == null) return;
        switch (event) {
            case ACQUIRED -> acquired(m, p);
            case RELEASED -> released(m, p);
            case STOLE -> note(Kind.STEAL, null, p, m.number, "", chunk.extra(i));
            case RUNNING -> running(m, p, g);
            case STOPPED -> stopped(m, g, STOPS[chunk.detail(i)], chunk.extra(i));
            case HANDED_OFF -> handedOff(m, p, g);
            case PREEMPTED -> preempted(m, g);
            case QUEUED, QUEUED_NEXT, NAMED -> {}
        }
    }

    private boolean isNews(G g, Cause cause) {
        Kind place = g.place;
        if (place == null) return true;
        if (place.isOnM()) return machine(g.m).yielded;
        if (cause == Cause.WOKEN) return place == Kind.WAITING;
        if (cause == Cause.SHARED) return place == Kind.GLOBAL_QUEUE;
        return place.isQueue() || (cause == Cause.YIELDED && place == Kind.WAITING);
    }

    private void acquired(M m, int p) {
        m.p = p;
        note(Kind.ACQUIRE, null, p, m.number, "", -1);
        if (m.g != null) move(m.g, Kind.RUNNING, p, m.number, m.g.place == Kind.PREEMPTED ? "resumed" : "returned");
    }

    private void released(M m, int p) {
        settleYield(m);
        m.p = -1;
        note(Kind.RELEASE, null, p, m.number, "", -1);
    }

    private void running(M m, int p, @Nullable G g) {
        if (g == null || (g == m.g && !m.yielded)) return; // a hog resumed when its M acquired the P
        if (m.g != null) move(m.g, m.yielded ? Kind.HOG_QUEUE : Kind.WAITING, -1, m.number, "");
        move(g, Kind.RUNNING, p, m.number, "");
    }

    /** A G that yielded and joined no queue was preempted on its way. */
    private void settleYield(M m) {
        if (m.g != null && m.yielded) move(m.g, Kind.HOG_QUEUE, -1, m.number, "");
    }

    private void stopped(M m, @Nullable G g, Stop why, int reason) {
        if (g == null) return;
        switch (why) {
            case YIELDED -> m.yielded = m.g == g;
            case PREEMPTED -> move(g, Kind.HOG_QUEUE, -1, m.number, "");
            case ENDED -> move(g, Kind.ENDED, -1, m.number, "");
            case PARKED ->
                move(g, Kind.WAITING, -1, m.number, reason == 0 ? "JDK call" : WAIT_REASONS[reason - 1].toString());
        }
    }

    private void handedOff(M m, int p, @Nullable G g) {
        G blocked = g == m.g ? g : null;
        if (blocked != null) move(blocked, Kind.BLOCKED, -1, m.number, "");
        note(Kind.HAND_OFF, blocked, p, m.number, "", -1);
    }

    private void preempted(M m, @Nullable G g) {
        if (g == null || g != m.g) return;
        if (m.p >= 0) note(Kind.ASK_TO_YIELD, g, m.p, m.number, "", -1);
        else move(g, Kind.PREEMPTED, g.p, m.number, "");
    }

    private void move(G g, Kind place, int p, int m, String why) {
        note(place, g, p, m, why, -1);
        if (g.place != null && g.place.isOnM()) {
            machine(g.m).g = null;
            machine(g.m).yielded = false;
        }
        if (place.isOnM()) machine(m).g = g;
        g.place = place;
        g.p = p;
        g.m = m;
    }

    private void note(Kind kind, @Nullable G g, int p, int m, String why, int victim) {
        sink.accept(new Step(now, kind, g, p, m, why, victim));
    }

    private M machine(int number) {
        return Objects.requireNonNull(machines.get(number));
    }
}
