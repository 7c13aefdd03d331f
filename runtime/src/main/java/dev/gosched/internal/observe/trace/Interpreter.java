package dev.gosched.internal.observe.trace;

import dev.gosched.internal.observe.trace.Step.G;
import dev.gosched.internal.observe.trace.Step.Kind;
import dev.gosched.internal.observe.trace.Step.M;
import dev.gosched.internal.sched.SchedulerListener.Cause;
import dev.gosched.internal.sched.SchedulerListener.Stop;
import dev.gosched.internal.text.Text;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns events into steps. Events record what the scheduler did, and some must be ignored: a G can be queued twice, and
 * a move between queues is reported afterwards, when another M may already be running that G.
 */
final class Interpreter {
    private final Recording recording;
    private final Survey survey;
    private final Map<Cause, String> causes = new EnumMap<>(Cause.class);
    private final Map<Integer, M> owners = new HashMap<>();
    private Consumer<Step> sink = _ -> {};
    private long now;

    Interpreter(Recording recording) {
        this.recording = recording;
        this.survey = new Survey(recording);
        for (Cause cause : Cause.values()) causes.put(cause, Text.of(cause).replace('_', ' '));
    }

    /** In the order of their indexes. */
    Collection<G> goroutines() {
        return survey.goroutines.values();
    }

    /** How many steps come first that only give the state at the start. */
    int openingSteps() {
        return survey.heldAtStart.size() + survey.atStart.size();
    }

    /** Passes on every step. Called once. */
    void run(Consumer<Step> sink) {
        this.sink = sink;
        survey.heldAtStart.forEach((m, p) -> hold(machine(m), p, Survey.EARLIER));
        survey.atStart.forEach(this::move);
        recording.forEach(this::interpret);
    }

    private void interpret(Chunk chunk, int i) {
        now = chunk.time(i) - recording.start();
        while (!survey.blockings.isEmpty() && survey.blockings.peek().time() < now) block(survey.blockings.remove());
        G g = survey.goroutines.get(chunk.g(i));
        M m = survey.machines.get(chunk.m(i));
        int p = chunk.p(i);
        Event event = chunk.event(i);
        if (g != null && event.isQueueing()) queued(g, m, chunk, i);
        if (m == null || event.isQueueing()) return;
        if (m.losesP && event != Event.HANDED_OFF && event != Event.PREEMPTED) release(m);
        switch (event) {
            case ACQUIRED -> acquired(m, p);
            case RELEASED -> released(m);
            case STOLE -> m.victim = chunk.extra(i);
            case RUNNING -> running(m, p, g);
            case STOPPED -> stopped(m, g, chunk.stop(i), chunk.extra(i));
            case HANDED_OFF -> handedOff(m, p);
            case PREEMPTED -> preempted(m, g);
            case QUEUED, QUEUED_NEXT, GROUPED -> {}
        }
    }

    private void block(Step step) {
        G g = machine(step.m()).g;
        if (g != null && g == step.g() && g.place == Kind.RUNNING) move(step);
    }

    private void queued(G g, @Nullable M m, Chunk chunk, int i) {
        Cause cause = chunk.cause(i);
        if (!isNews(g, cause)) return;
        if (g.place != null && g.place.isOnM()) cause = Cause.YIELDED; // the JDK queues a yield as it does a wake-up
        int p = chunk.p(i);
        if (cause == Cause.STOLEN && m != null && m.victim >= 0) {
            // Only now is it known that the steal took anything but stale entries.
            sink.accept(new Step(now, Kind.STEAL, null, p, m.number, "", m.victim, ""));
            m.victim = -1;
        }
        Kind queue = p < 0 ? Kind.GLOBAL_QUEUE : chunk.event(i) == Event.QUEUED ? Kind.LOCAL_QUEUE : Kind.RUN_NEXT;
        String why = Objects.requireNonNull(causes.get(cause));
        move(new Step(now, queue, g, p, chunk.m(i), why, -1, Survey.shortened(chunk.text(i))));
    }

    private boolean isNews(G g, Cause cause) {
        Kind place = g.place;
        if (place == null) return true;
        if (place.isOnM()) return machine(g.m).yielded;
        if (cause == Cause.WOKEN) return place == Kind.WAITING;
        if (cause == Cause.SHARED) return place == Kind.GLOBAL_QUEUE;
        return place.isQueue() || (cause == Cause.YIELDED && place == Kind.WAITING);
    }

    // Ps

    private void acquired(M m, int p) {
        M owner = owners.get(p);
        if (owner != null) release(owner);
        hold(m, p, "");
        if (m.g != null) move(m.g, Kind.RUNNING, p, m, m.g.place == Kind.PREEMPTED ? "resumed" : "returned");
    }

    private void hold(M m, int p, String why) {
        m.p = p;
        owners.put(p, m);
        sink.accept(new Step(now, Kind.ACQUIRE, null, p, m.number, why));
    }

    /** If a G is on the M, the release is put off until the next event has shown what became of that G. */
    private void released(M m) {
        if (m.g != null && m.yielded)
            move(m.g, Kind.PREEMPTED_QUEUE, -1, m, ""); // it joined no queue, so was preempted
        if (m.g == null) release(m);
        else m.losesP = true;
    }

    private void release(M m) {
        if (m.p >= 0) letGo(m, Kind.RELEASE, m.p);
    }

    private void handedOff(M m, int p) {
        if (owners.getOrDefault(p, m) == m) letGo(m, Kind.HAND_OFF, p);
    }

    private void letGo(M m, Kind how, int p) {
        if (m.g != null && m.g.place == Kind.RUNNING) move(m.g, Kind.BLOCKED, p, m, "");
        sink.accept(new Step(now, how, m.g, p, m.number, ""));
        owners.remove(p, m);
        m.p = -1;
        m.losesP = false;
    }

    // Gs

    private void running(M m, int p, @Nullable G g) {
        if (g == null || (g == m.g && !m.yielded)) return; // a preempted G resumed when its M acquired the P
        if (m.g != null)
            move(m.g, m.yielded ? Kind.PREEMPTED_QUEUE : Kind.WAITING, -1, m, m.yielded ? "" : survey.reason(0));
        move(g, Kind.RUNNING, p, m, "");
    }

    private void stopped(M m, @Nullable G g, Stop why, int reason) {
        if (g == null) return;
        switch (why) {
            case YIELDED -> m.yielded = m.g == g;
            case PREEMPTED -> move(g, Kind.PREEMPTED_QUEUE, -1, m, "");
            case ENDED -> move(g, Kind.ENDED, -1, m, "");
            case PARKED -> move(g, Kind.WAITING, -1, m, survey.reason(reason));
        }
    }

    private void preempted(M m, @Nullable G g) {
        if (g == null || g != m.g) return;
        move(g, Kind.PREEMPTED, m.p, m, "");
        release(m);
    }

    private void move(G g, Kind place, int p, M m, String why) {
        move(new Step(now, place, g, p, m.number, why));
    }

    private void move(Step step) {
        G g = Objects.requireNonNull(step.g());
        sink.accept(step);
        if (g.place != null && g.place.isOnM()) {
            machine(g.m).g = null;
            machine(g.m).yielded = false;
        }
        if (step.kind().isOnM()) machine(step.m()).g = g;
        g.place = step.kind();
        g.p = step.p();
        g.m = step.m();
    }

    private M machine(int number) {
        return Objects.requireNonNull(survey.machines.get(number));
    }
}
