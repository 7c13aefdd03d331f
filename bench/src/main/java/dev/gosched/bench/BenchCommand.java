package dev.gosched.bench;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import com.google.gson.GsonBuilder;
import dev.gosched.bench.server.Wrk;
import dev.gosched.bench.workload.Arithmetic;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Runs the chosen cases on each peer, one process at a time, and prints the comparison. */
@Command(
        name = "bench",
        description = "Compares gosched with Go, JDK virtual threads, Jox and Kotlin coroutines.",
        sortOptions = false)
final class BenchCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "NAME",
            description = "A suite, a case, a pattern such as 'mpmc-*', or 'all'. Default: core.")
    private List<String> names = new ArrayList<>();

    @Option(names = "--list", description = "Lists the suites and their cases.")
    private boolean list;

    @Option(names = "--models", description = "Compares scheduler designs: 1:1, N:1, G-M and G-M-P.")
    private boolean models;

    @Option(names = "--quick", description = "Measures one fork.")
    private boolean quick;

    @Option(
            names = "--peers",
            split = ",",
            paramLabel = "PEER",
            description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
    private Set<Peer> peers = EnumSet.allOf(Peer.class);

    @Option(names = "--warmup", paramLabel = "SECONDS", description = "Default: ${DEFAULT-VALUE}.")
    private double warmup = 1;

    @Option(names = "--iterations", paramLabel = "N", description = "In each fork. Default: ${DEFAULT-VALUE}.")
    private int iterations = 3;

    @Option(names = "--forks", paramLabel = "N", description = "Processes for each peer, taking turns. Default: 5.")
    private @Nullable Integer forks;

    @Option(names = "--isolate", description = "Gives every case a process of its own.")
    private boolean isolate;

    @Option(names = "--scale", paramLabel = "FACTOR", description = "Multiplies every case's size.")
    private double scale = 1;

    @Option(
            names = "--procs",
            paramLabel = "N",
            defaultValue = "${sys:gosched.procs:-0}",
            description = "Ps for every peer, in cases that do not fix them. Default: one per core.")
    private int procs;

    @Option(names = "--jvm-option", paramLabel = "OPTION", description = "Added to every JVM.")
    private List<String> jvmOptions = new ArrayList<>();

    @Option(
            names = "--variant",
            paramLabel = "OPTIONS",
            description = "Adds a column: gosched with these space-separated JVM options.")
    private List<String> variants = new ArrayList<>();

    @Option(
            names = "--go",
            paramLabel = "COMMAND",
            defaultValue = "${env:GOSCHED_GO:-go}",
            description = "The go command. Default: $GOSCHED_GO, or go on the PATH.")
    private String goCommand = "go";

    @Option(names = "--wrk", paramLabel = "COMMAND", description = "Loads the servers. Default: wrk on the PATH.")
    private String wrkCommand = "wrk";

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "Fails a process that runs longer. Default: ${DEFAULT-VALUE}.")
    private int timeout = 600;

    @Option(names = "--json", paramLabel = "FILE", description = "Also writes every iteration here.")
    private @Nullable Path json;

    @Option(names = "--chart", paramLabel = "FILE", description = "Also draws the speed against Go's here, as SVG.")
    private @Nullable Path chart;

    @Option(names = "--verbose", description = "Shows what JMH and its forks print.")
    private boolean verbose;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    @SuppressWarnings("UnusedVariable") // Picocli reads it.
    private boolean help;

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    private CommandSpec spec;

    @Override
    public Integer call() {
        PrintWriter out = spec.commandLine().getOut();
        if (list) {
            Catalog.SUITES.forEach(suite -> out.println(Report.contents(suite)));
            return 0;
        }
        if (models || names.isEmpty()) {
            names.add(models ? ModelsSuite.NAME : "core");
        }
        Effort effort = effort();
        List<Suite> suites = chosenSuites();
        var jvm = new JvmLauncher(effort, jvmOptions, verbose);
        var go = new GoLauncher(effort, goCommand);
        var servers = new ServerLauncher(effort, jvmOptions, go, new Wrk(wrkCommand));
        var oneShot = new OneShotLauncher(effort.timeout(), jvmOptions, go);
        BiFunction<Case, Column, Launcher> launchers = (c, column) -> {
            if (c.runsOnce()) return oneShot;
            if (ServerLauncher.measures(c)) return servers;
            return column.peer() == Peer.GO ? go : jvm;
        };
        var results = new ArrayList<Result>();
        save(effort, results); // An unwritable file should fail before the measuring, not after it.
        int stepsPerMilli = Arithmetic.stepsPerMilli();
        for (Suite suite : suites) {
            List<Column> columns = columnsOf(suite);
            for (List<Case> cases : byProcess(suite, stepsPerMilli)) {
                results.addAll(measure(cases, columns, effort.forks(), launchers));
                save(effort, results);
            }
            out.println(new Report(suite, columns, results).render());
        }
        return results.stream().anyMatch(result -> result.status() == Result.Status.FAILED) ? 1 : 0;
    }

    private Collection<List<Case>> byProcess(Suite suite, int stepsPerMilli) {
        return suite.cases().stream()
                .map(c -> c.sized(scale, procs).with(Arithmetic.STEPS_PER_MILLI, stepsPerMilli))
                .collect(groupingBy(c -> isolate ? c.name() : c.processKey(), LinkedHashMap::new, toList()))
                .values();
    }

    /** The columns take turns, fork by fork, so that a slow spell of the machine falls on all of them. */
    private Collection<Result> measure(
            List<Case> cases, List<Column> columns, int forkCount, BiFunction<Case, Column, Launcher> launchers) {
        var results = new LinkedHashMap<List<String>, Result>();
        Map<String, Case> byName = cases.stream().collect(toMap(Case::name, c -> c));
        for (int fork = 0; fork < forkCount; fork++) {
            for (Column column : columns) {
                List<Case> allowed = cases.stream()
                        .filter(c -> c.peers().contains(column.peer()))
                        .toList();
                for (Result result : launchers.apply(cases.getFirst(), column).measure(allowed, column)) {
                    results.merge(List.of(result.name(), result.column()), result, Result::and);
                    if (result.status() != Result.Status.UNSUPPORTED) {
                        Case c = Objects.requireNonNull(byName.get(result.name()));
                        spec.commandLine().getErr().println(Report.progress(c, result));
                    }
                }
            }
        }
        return results.values();
    }

    private Effort effort() {
        int forkCount = Objects.requireNonNullElse(forks, quick ? 1 : 5);
        require(warmup >= 0, "--warmup must not be negative");
        require(iterations > 0, "--iterations must be at least 1");
        require(forkCount > 0, "--forks must be at least 1");
        require(scale > 0 && scale <= 100, "--scale must be above 0 and at most 100");
        require(procs >= 0, "--procs must not be negative");
        require(timeout > 0, "--timeout must be at least 1");
        return new Effort(Duration.ofMillis((long) (warmup * 1e3)), iterations, forkCount, Duration.ofSeconds(timeout));
    }

    private List<Suite> chosenSuites() {
        for (String name : names) {
            require(
                    Catalog.SUITES.stream()
                            .anyMatch(suite ->
                                    !suite.select(List.of(name)).cases().isEmpty()),
                    "No suite or case is named '" + name + "'; --list shows them");
        }
        return Catalog.SUITES.stream()
                .map(suite -> suite.select(names))
                .filter(suite -> !suite.cases().isEmpty() && !columnsOf(suite).isEmpty())
                .toList();
    }

    private List<Column> columnsOf(Suite suite) {
        var columns = new ArrayList<>(suite.columns());
        columns.removeIf(column -> !peers.contains(column.peer()));
        for (String options : variants) {
            columns.add(Column.of(Peer.GOSCHED, options.trim().split("\\s+")));
        }
        return columns.stream().distinct().toList();
    }

    private void save(Effort effort, List<Result> results) {
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("java", Runtime.version().toString());
        document.put("cores", Runtime.getRuntime().availableProcessors());
        document.put("warmupMillis", effort.warmup().toMillis());
        document.put("results", results);
        if (json != null)
            write(json, new GsonBuilder().setPrettyPrinting().create().toJson(document));
        if (chart != null) write(chart, Chart.of(results));
    }

    private void write(Path file, String text) {
        try {
            Files.writeString(file, text);
        } catch (IOException e) {
            throw new ParameterException(spec.commandLine(), "Cannot write " + file + ": " + e, e);
        }
    }

    private void require(boolean condition, String message) {
        if (!condition) {
            throw new ParameterException(spec.commandLine(), message);
        }
    }
}
