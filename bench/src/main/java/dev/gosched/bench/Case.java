package dev.gosched.bench;

import dev.gosched.bench.workload.Metric;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A workload with its parameters: one row of a table.
 *
 * @param params what the workload reads from its {@code Run}; the launchers apply {@code procs}
 * @param shown the metrics that get a row; JSON holds all that the workload reports
 * @param peers those that may run it, if they have the workload
 * @param reference a case whose figures divide this one's in an extra row
 * @param limits what gosched must show
 */
record Case(
        String name,
        String workload,
        Map<String, Integer> params,
        List<Metric> shown,
        List<String> jvmOptions,
        Set<Peer> peers,
        @Nullable String reference,
        List<Limit> limits) {

    /** The parameters that say how much work there is, and so follow {@code --scale}. */
    private static final Set<String> SIZES = Set.of("n", "millis");

    static Case of(String name, String workload) {
        List<Metric> shown = List.of(Metric.TIME, Metric.CPU, Metric.ALLOCATED);
        return new Case(name, workload, Map.of(), shown, List.of(), Set.of(Peer.values()), null, List.of());
    }

    static Case of(String name, String workload, int n) {
        return of(name, workload).with("n", n);
    }

    Case with(String param, int value) {
        var more = new TreeMap<>(params);
        more.put(param, value);
        return new Case(name, workload, more, shown, jvmOptions, peers, reference, limits);
    }

    Case named(String other) {
        return new Case(other, workload, params, shown, jvmOptions, peers, reference, limits);
    }

    Case showing(Metric... metrics) {
        return new Case(name, workload, params, List.of(metrics), jvmOptions, peers, reference, limits);
    }

    Case withJvmOptions(String... options) {
        return new Case(name, workload, params, shown, List.of(options), peers, reference, limits);
    }

    Case onlyOn(Peer... allowed) {
        return new Case(name, workload, params, shown, jvmOptions, Set.of(allowed), reference, limits);
    }

    Case dividedBy(String other) {
        return new Case(name, workload, params, shown, jvmOptions, peers, other, limits);
    }

    Case limitedBy(Limit... others) {
        return new Case(name, workload, params, shown, jvmOptions, peers, reference, List.of(others));
    }

    /** Makes this a load that runs once in each fork, and that has hung if it outlasts the deadline. */
    Case once(int deadlineSeconds) {
        return with("deadlineSeconds", deadlineSeconds);
    }

    boolean runsOnce() {
        return deadlineSeconds() > 0;
    }

    int deadlineSeconds() {
        return params.getOrDefault("deadlineSeconds", 0);
    }

    /** Cases with equal keys can share a process: they are timed, leave nothing behind, and need the same flags. */
    Object processKey() {
        boolean shares =
                (shown.contains(Metric.TIME) || shown.contains(Metric.CPU)) && !shown.contains(Metric.RETAINED);
        return shares ? List.of(jvmOptions, procs(), isUnchanged()) : name;
    }

    /** Makes gosched run the JDK's code, under the agent. */
    Case unchanged() {
        return with("unchanged", 1);
    }

    boolean isUnchanged() {
        return params.containsKey("unchanged");
    }

    /** The peer whose code runs in a peer's column. */
    Peer codeFor(Peer peer) {
        return isUnchanged() && peer == Peer.GOSCHED ? Peer.JDK : peer;
    }

    /** The number of Ps, or zero for each peer's default. */
    int procs() {
        return params.getOrDefault("procs", 0);
    }

    Case sized(double scale, int defaultProcs) {
        Case sized = procs() == 0 && defaultProcs > 0 ? with("procs", defaultProcs) : this;
        for (var param : params.entrySet()) {
            if (SIZES.contains(param.getKey())) {
                sized = sized.with(param.getKey(), (int) Math.ceil(param.getValue() * scale));
            }
        }
        return runsOnce() && scale > 1 ? sized.once((int) (deadlineSeconds() * scale)) : sized;
    }
}
