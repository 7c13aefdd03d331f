package dev.gosched.bench;

import dev.gosched.bench.Result.Status;
import dev.gosched.bench.server.EchoServer;
import dev.gosched.bench.server.FixedRate;
import dev.gosched.bench.server.Flood;
import dev.gosched.bench.server.MixedTail;
import dev.gosched.bench.server.Server;
import dev.gosched.bench.server.Wrk;
import dev.gosched.bench.workload.Metric;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Measures a server in a process of its own, from outside. On gosched it is the JDK's program under the agent. */
final class ServerLauncher implements Launcher {
    private static final String ECHO = "echo";

    /** Each but the echo server is a module in {@code checks/servers/}. */
    private static final Set<String> SERVERS = Set.of(ECHO, "helidon", "jetty", "spring", "tenants");

    /** Light requests a second beside the hogs. */
    private static final int LIGHT_RATE = 200;

    private final Path home = Path.of(System.getProperty("gosched.home", ".")).toAbsolutePath();
    private final Effort effort;
    private final List<String> jvmOptions;
    private final GoLauncher go;
    private final Wrk wrk;

    /** By case. The first column sets it for all, so that they meet the same load. */
    private final Map<String, Double> halfLoads = new HashMap<>();

    /** By case, and likewise set by the first column. */
    private final Map<String, MixedTail> tails = new HashMap<>();

    ServerLauncher(Effort effort, List<String> jvmOptions, GoLauncher go, Wrk wrk) {
        this.effort = effort;
        this.jvmOptions = jvmOptions;
        this.go = go;
        this.wrk = wrk;
    }

    static boolean measures(Case c) {
        return SERVERS.contains(c.workload());
    }

    @Override
    public Result measure(Case c, Column column) {
        boolean isTail = c.shown().contains(Metric.HEAVY_P50);
        boolean isFlood = param(c, "flood") > 0;
        if (!isTail && !isFlood && !wrk.isInstalled()) {
            return Result.unmeasured(c, column, Status.SKIPPED, "cannot run '" + wrk.command() + "'; see --wrk");
        }
        if (column.peer() == Peer.GO && !go.isInstalled()) {
            return go.skipped(c, column);
        }
        try (var server = new Server(command(c, column), effort.timeout())) {
            Duration warmup = effort.warmup().multipliedBy(param(c, "warmups"));
            if (isTail) {
                return Result.measured(c, column, mixedTail(c, server, warmup));
            }
            if (isFlood) {
                var flood = new Flood(param(c, "flood"), Duration.ofMillis(param(c, "jobMillis")));
                return Result.measured(c, column, List.of(flood.measure(server, warmup, window(c))));
            }
            if (!warmup.isZero()) {
                wrk.saturate(server, param(c, "connections"), warmup);
            }
            return Result.measured(c, column, param(c, "hogs") > 0 ? besideHogs(c, server) : underLoad(c, server));
        } catch (IOException e) {
            return Result.unmeasured(c, column, Status.FAILED, e.toString());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Result.unmeasured(c, column, Status.FAILED, e.toString());
        }
    }

    private List<Map<Metric, Double>> underLoad(Case c, Server server) throws IOException, InterruptedException {
        List<Map<Metric, Double>> runs = new ArrayList<>();
        for (int i = 0; i < effort.iterations(); i++) {
            runs.add(new EnumMap<>(wrk.saturate(server, param(c, "connections"), window(c))));
        }
        if (c.shown().contains(Metric.OFFERED)) {
            double rate = halfLoads.computeIfAbsent(c.name(), _ -> meanThroughput(runs) / 2);
            var client = new FixedRate(server);
            client.measure(rate, window(c), 0); // the client's own warm-up
            for (Map<Metric, Double> run : runs) {
                run.putAll(client.measure(rate, window(c), 0));
                run.put(Metric.OFFERED, rate);
            }
        }
        return runs;
    }

    private List<Map<Metric, Double>> besideHogs(Case c, Server server) throws IOException, InterruptedException {
        List<Map<Metric, Double>> runs = new ArrayList<>();
        var client = new FixedRate(server);
        for (int i = 0; i < effort.iterations(); i++) {
            runs.add(client.measure(LIGHT_RATE, window(c), param(c, "hogs")));
        }
        return runs;
    }

    private List<Map<Metric, Double>> mixedTail(Case c, Server server, Duration warmup)
            throws IOException, InterruptedException {
        MixedTail tail = tails.get(c.name());
        if (tail == null) {
            tail = MixedTail.calibratedOn(server, param(c, "jobMillis"));
            tails.put(c.name(), tail);
        }
        // Short requests get the server's code compiled sooner.
        new MixedTail(tail.stepsPerMilli() / 10, tail.heavyMillis()).measure(server, warmup);
        return List.of(tail.measure(server, window(c)));
    }

    private static double meanThroughput(List<Map<Metric, Double>> runs) {
        return runs.stream()
                .mapToDouble(run -> Objects.requireNonNull(run.get(Metric.REQUESTS)))
                .average()
                .orElseThrow();
    }

    private ProcessBuilder command(Case c, Column column) throws IOException, InterruptedException {
        if (column.peer() == Peer.GO) {
            return go.command(c, ECHO);
        }
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(JvmLauncher.flags(c, column, jvmOptions));
        if (column.peer() == Peer.GOSCHED && param(c, "flood") > 0) {
            command.add("-Dtenants=flood,quiet");
        }
        command.addAll(
                c.workload().equals(ECHO)
                        ? List.of("-cp", Agent.locationOf(EchoServer.class).toString(), EchoServer.class.getName())
                        : List.of("-jar", builtJar(c.workload()).toString()));
        return new ProcessBuilder(command);
    }

    private Path builtJar(String name) throws IOException, InterruptedException {
        Process build = new ProcessBuilder(home.resolve("checks/servers/build").toString(), name)
                .inheritIO()
                .start();
        if (build.waitFor() != 0) {
            throw new IOException("checks/servers/" + name + " does not build");
        }
        return home.resolve("checks/servers/" + name + "/target/gosched-" + name + ".jar");
    }

    private static Duration window(Case c) {
        return Duration.ofMillis(param(c, "millis"));
    }

    private static int param(Case c, String name) {
        return c.params().getOrDefault(name, 0);
    }
}
