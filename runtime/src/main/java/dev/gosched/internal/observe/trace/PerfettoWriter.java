package dev.gosched.internal.observe.trace;

import dev.gosched.internal.observe.trace.Step.G;
import dev.gosched.internal.observe.trace.Step.Kind;
import dev.gosched.internal.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Writes Chrome's Trace Event JSON, which Perfetto opens. Ps, Ms and queues each pose as a process. */
final class PerfettoWriter {
    private static final int PS = 1;
    private static final int MS = 2;
    private static final int QUEUES = 3;

    /** A G's stay on an M. It is written once its end is known. */
    private record Stay(G g, Step start) {}

    private final Writer out;
    private final Set<Track> named = new HashSet<>();
    private final Map<Integer, Stay> stays = new HashMap<>();
    private final Map<String, Integer> depths = new HashMap<>();

    // The steps at which arrows began that have not ended yet: a wake-up ends when the G runs, and a hand-off when an
    // M acquires the P.
    private final Map<G, Step> wakeUps = new HashMap<>();
    private final Map<Integer, Step> handOffs = new HashMap<>();
    private long arrows;
    private boolean hasFirstDepths;
    private String separator = "\n";

    private record Track(int process, int number) {}

    private PerfettoWriter(Writer out) {
        this.out = out;
    }

    static void write(Recording recording, Writer out) throws IOException {
        out.write("{\"displayTimeUnit\":\"ns\",\"otherData\":{\"events\":" + recording.kept() + ",\"dropped\":"
                + recording.dropped() + "},\"traceEvents\":[");
        try {
            new PerfettoWriter(out).writeEvents(recording);
        } catch (UncheckedIOException e) {
            throw new IOException(e.getCause());
        }
        out.write("\n]}\n");
    }

    private void writeEvents(Recording recording) {
        nameProcess(PS, "Processors (P)");
        nameProcess(MS, "Machines (M)");
        nameProcess(QUEUES, "Queues");
        for (int p = 0; p < recording.snapshot().procs(); p++) nameThread(new Track(PS, p));
        if (recording.dropped() > 0) emit("i", recording.droppedNotice(), new Track(QUEUES, 0), 0, ",\"s\":\"g\"");
        Interpreter interpreter = new Interpreter(recording);
        interpreter.run(this::add);
        emitFirstDepths();
        for (G g : interpreter.goroutines()) {
            if (g.place == Kind.WAITING) mark("never woke: " + g.label(), new Track(QUEUES, 0), recording.duration());
        }
        for (Stay stay : stays.values()) end(stay, recording.duration(), "the trace ended");
    }

    private void add(Step step) {
        if (step.time() > 0) emitFirstDepths();
        G g = step.g();
        if (g != null && step.kind().movesG()) move(g, step);
        switch (step.kind()) {
            case STEAL ->
                arrow("steal", new Track(PS, step.victim()), step.time(), new Track(PS, step.p()), step.time());
            case HAND_OFF -> handOffs.put(step.p(), step);
            case ACQUIRE -> {
                Step handOff = handOffs.remove(step.p());
                if (handOff != null)
                    arrow("hand-off", machineOf(handOff), handOff.time(), machineOf(step), step.time());
            }
            default -> {}
        }
    }

    private void move(G g, Step step) {
        Kind from = g.place;
        if (from != null) {
            Stay stay = from.isOnM() ? stays.remove(g.m) : null;
            if (stay != null) end(stay, step.time(), step.why().isEmpty() ? wordFor(step.kind()) : step.why());
        }
        String left = from == null ? "" : queueOf(from, g.p);
        String joined = queueOf(step.kind(), step.p());
        if (!left.equals(joined)) {
            count(left, -1, step.time());
            count(joined, 1, step.time());
        }
        if (step.kind().isOnM()) stays.put(step.m(), new Stay(g, step));
        if (step.why().equals("woken") && step.m() >= 0) wakeUps.put(g, step);
        Step wakeUp = step.kind() == Kind.RUNNING ? wakeUps.remove(g) : null;
        if (wakeUp != null) arrow("wake", machineOf(wakeUp), wakeUp.time(), machineOf(step), step.time());
    }

    private void end(Stay stay, long time, String then) {
        Step start = stay.start();
        boolean running = start.kind() == Kind.RUNNING;
        String name = running
                ? stay.g().label()
                : wordFor(start.kind()) + ": " + stay.g().label();
        // A reader adds up floating-point microseconds, and drops a slice that seems to overlap the one before.
        long length = Math.max(time - start.time() - 1, 0);
        String rest = ",\"dur\":" + micros(length) + ",\"args\":{\"then\":" + Json.quote(then) + "}";
        emit("X", name, machineOf(start), start.time(), rest);
        if (running) emit("X", name, new Track(PS, start.p()), start.time(), rest);
    }

    private static String wordFor(Kind place) {
        return switch (place) {
            case BLOCKED -> "blocked";
            case PREEMPTED, PREEMPTED_QUEUE -> "preempted";
            case ENDED -> "ended";
            default -> "stopped";
        };
    }

    /** Empty if the place is not a queue. */
    private static String queueOf(Kind place, int p) {
        return switch (place) {
            case RUN_NEXT, LOCAL_QUEUE -> "P" + p;
            case GLOBAL_QUEUE -> "global";
            case PREEMPTED_QUEUE, PREEMPTED -> "hogs";
            default -> "";
        };
    }

    private void count(String queue, int change, long time) {
        if (queue.isEmpty()) return;
        int depth = depths.merge(queue, change, Integer::sum);
        if (time > 0) emitDepth(queue, depth, time);
    }

    private void emitDepth(String queue, int depth, long time) {
        emit("C", queue, new Track(QUEUES, 0), time, ",\"args\":{\"depth\":" + depth + "}");
    }

    /** Once, and not for each of the Gs that were queued as the trace begins. */
    private void emitFirstDepths() {
        if (!hasFirstDepths) depths.forEach((queue, depth) -> emitDepth(queue, depth, 0));
        hasFirstDepths = true;
    }

    /** Perfetto ties each end of a flow to a slice, and an M between two Gs is in none, so each end brings its own. */
    private void arrow(String name, Track from, long start, Track to, long end) {
        String flow = ",\"dur\":0,\"cat\":\"arrow\",\"bind_id\":\"0x" + Long.toHexString(++arrows) + "\"";
        emit("X", name, from, start, flow + ",\"flow_out\":true");
        emit("X", name, to, end, flow + ",\"flow_in\":true");
    }

    private void mark(String name, Track track, long time) {
        emit("i", name, track, time, ",\"s\":\"t\"");
    }

    private static Track machineOf(Step step) {
        return new Track(MS, step.m());
    }

    private void nameProcess(int process, String name) {
        emit("M", "process_name", new Track(process, -1), 0, ",\"args\":{\"name\":" + Json.quote(name) + "}");
    }

    private void nameThread(Track track) {
        if (track.process() == QUEUES || track.number() < 0 || !named.add(track)) return;
        String lane = (track.process() == PS ? "P" : "M") + track.number();
        emit("M", "thread_name", track, 0, ",\"args\":{\"name\":\"" + lane + "\"}");
    }

    private void emit(String phase, String name, Track track, long time, String rest) {
        nameThread(track);
        // Perfetto takes thread ids to be unique across processes, and one equal to a process id for its main thread.
        long thread = track.number() < 0 ? track.process() : 4L * (track.number() + 1) + track.process();
        try {
            out.write(separator + "{\"ph\":\"" + phase + "\",\"name\":" + Json.quote(name) + ",\"pid\":"
                    + track.process() + ",\"tid\":" + thread + ",\"ts\":" + micros(time) + rest + "}");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        separator = ",\n";
    }

    private static String micros(long nanos) {
        return nanos / 1000 + "." + Long.toString(1000 + nanos % 1000).substring(1);
    }
}
