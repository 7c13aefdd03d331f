package dev.gosched.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import dev.gosched.bench.workload.Metric;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Measures a JVM peer in one JMH fork, which inherits this JVM's flags. */
record JvmLauncher(Effort effort, List<String> jvmOptions, boolean verbose) implements SharingLauncher {
    private static final List<String> PROCS_PROPERTIES = List.of(
            "gosched.procs", "jdk.virtualThreadScheduler.parallelism", "kotlinx.coroutines.scheduler.core.pool.size");

    static {
        // No workload uses a blackhole, and detecting their mode costs a JVM launch.
        System.setProperty("jmh.blackhole.autoDetect", "false");
        // JMH's machine-wide lock would fail the tests of one checkout while another is measured.
        System.setProperty("jmh.ignoreLock", "true");
    }

    @Override
    public boolean supports(Case c, Column column) {
        return c.codeFor(column.peer()).workload(c.workload()).isPresent();
    }

    @Override
    public List<Map<Metric, Double>> run(List<Case> cases, Column column) throws IOException {
        var log = new ByteArrayOutputStream();
        var output = verbose ? System.err : new PrintStream(log, true, UTF_8);
        var format = OutputFormatFactory.createFormatInstance(output, VerboseMode.NORMAL);
        try {
            var fork = new Runner(options(cases, column), format).runSingle().getAggregatedResult();
            return fork.getIterationResults().stream()
                    .map(JvmLauncher::metricsOf)
                    .toList();
        } catch (RunnerException e) {
            throw new IOException(e + "\n" + log.toString(UTF_8), e);
        }
    }

    private Options options(List<Case> cases, Column column) {
        Case c = cases.getFirst();
        return new OptionsBuilder()
                .include(WorkloadBenchmark.class.getName())
                .param("peer", c.codeFor(column.peer()).name())
                .param("jobs", new Gson().toJson(Job.of(cases, column.peer(), effort)))
                .param("timeoutSeconds", Long.toString(effort.timeout().toSeconds()))
                .addProfiler(WorkloadBenchmark.Metrics.class.getName())
                .forks(1)
                .jvmArgs(flags(c, column, jvmOptions).toArray(String[]::new))
                // JMH warms up only once, so each job does so before its first iteration.
                .warmupIterations(0)
                .measurementIterations(cases.size() * effort.iterations())
                // An iteration ends with the first run that outlasts this, so it is one run.
                .measurementTime(TimeValue.milliseconds(1))
                .syncIterations(false)
                .timeout(TimeValue.seconds(effort.timeout().toSeconds()))
                .shouldFailOnError(true)
                .build();
    }

    static List<String> flags(Case c, Column column, List<String> jvmOptions) {
        var flags = new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        flags.addAll(ownFlags(c, column, jvmOptions));
        return flags;
    }

    static List<String> ownFlags(Case c, Column column, List<String> jvmOptions) {
        var flags = new ArrayList<>(List.of("--enable-native-access=ALL-UNNAMED"));
        if (c.procs() > 0) {
            PROCS_PROPERTIES.forEach(property -> flags.add("-D" + property + "=" + c.procs()));
        }
        if (c.isUnchanged() && column.peer() == Peer.GOSCHED && !column.equals(Agent.WITHOUT)) {
            flags.add(Agent.option());
        }
        flags.addAll(c.jvmOptions());
        flags.addAll(jvmOptions);
        flags.addAll(column.jvmOptions());
        return flags;
    }

    private static Map<Metric, Double> metricsOf(IterationResult iteration) {
        var metrics = new EnumMap<Metric, Double>(Metric.class);
        iteration.getSecondaryResults().forEach((name, result) -> metrics.put(Metric.valueOf(name), result.getScore()));
        return metrics;
    }
}
