package dev.gosched.compare;

import static java.nio.file.StandardOpenOption.APPEND;

import dev.gosched.testkit.jdk.JdkBug;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Runs one tool on every {@link JdkBug}, and adds a line for each to a file. If the tool hangs, this exits with status 3,
 * and goes on from the next program when it is started again.
 */
public final class Compare {
    private static final int HUNG_STATUS = 3;
    private static final int LIMIT_SECONDS = 20;
    private static final List<JdkBug> BUGS = List.of(JdkBug.values());

    /** Each takes all the programs in turn. */
    private enum Phase {
        BROKEN,
        WARM_UP,
        REPAIRED
    }

    private enum Verdict {
        PASSED,
        FAILED,
        HUNG
    }

    private record Outcome(Phase phase, JdkBug bug, Verdict verdict, int runs, double seconds, String reason) {
        static Outcome parse(String line) {
            String[] cells = line.split(" +", 6);
            return new Outcome(
                    Phase.valueOf(cells[0]),
                    JdkBug.valueOf(cells[1]),
                    Verdict.valueOf(cells[2]),
                    Integer.parseInt(cells[3]),
                    Double.parseDouble(cells[4]),
                    cells[5]);
        }

        String line() {
            String shortReason = reason.replaceAll("\\s+", " ").replaceAll("(.{200}).*", "$1");
            return String.format(
                    Locale.ROOT, "%-8s %-36s %s %5d %9.5f %s%n", phase, bug, verdict, runs, seconds, shortReason);
        }
    }

    /** Counts its runs, since a tool may stop early or run a failure again. */
    private static final class CountedProgram implements Runnable {
        private final JdkBug bug;
        private final boolean repaired;

        // A character for each run. Lincheck would set a field back before the next.
        private final StringBuilder tally = new StringBuilder();

        CountedProgram(JdkBug bug, boolean repaired) {
            this.bug = bug;
            this.repaired = repaired;
        }

        @Override
        public void run() {
            tally.append('|');
            try {
                JdkBug.valueOf(bug.name()).run(repaired); // a static call makes Lincheck instrument the class
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }
    }

    private Compare() {}

    /** The arguments are the tool, the number of schedules for each program, and the file. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Tool tool = Tool.valueOf(args[0].toUpperCase(Locale.ROOT));
        int schedules = Integer.parseInt(args[1]);
        Path file = Path.of(args[2]);
        PrintStream console = System.out;
        System.setOut(new PrintStream(OutputStream.nullOutputStream())); // no tool is timed writing to a terminal
        Phase[] phases = Phase.values();
        for (int i = Files.readAllLines(file).size(); i < phases.length * BUGS.size(); i++) {
            Outcome outcome = explore(tool, schedules, phases[i / BUGS.size()], BUGS.get(i % BUGS.size()));
            Files.writeString(file, outcome.line(), APPEND);
            if (outcome.verdict == Verdict.HUNG) Runtime.getRuntime().halt(HUNG_STATUS);
        }
        console.println(summary(
                tool, Files.readAllLines(file).stream().map(Outcome::parse).toList()));
        Runtime.getRuntime().halt(0); // a deadlock may have left threads behind
    }

    private static Outcome explore(Tool tool, int schedules, Phase phase, JdkBug bug) throws InterruptedException {
        var program = new CountedProgram(bug, phase != Phase.BROKEN);
        var exploration = new FutureTask<>(() -> tool.explore(schedules, program), "");
        long start = System.nanoTime();
        new Thread(exploration).start();
        Verdict verdict = Verdict.PASSED;
        String reason = "";
        try {
            exploration.get(LIMIT_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            verdict = Verdict.FAILED;
            reason = String.valueOf(e.getCause());
        } catch (TimeoutException e) {
            verdict = Verdict.HUNG;
        }
        return new Outcome(phase, bug, verdict, program.tally.length(), (System.nanoTime() - start) / 1e9, reason);
    }

    private static String summary(Tool tool, List<Outcome> all) {
        List<Outcome> timed = select(all, Phase.REPAIRED, Verdict.PASSED);
        double seconds = timed.stream().mapToDouble(Outcome::seconds).sum();
        return String.format(
                Locale.ROOT,
                "%-8s  bugs: %d found, %d missed, %d hung.  repairs: %d passed, %d failed, %d hung."
                        + "  schedules a second: %.0f overall, %.0f at the median",
                tool,
                select(all, Phase.BROKEN, Verdict.FAILED).size(),
                select(all, Phase.BROKEN, Verdict.PASSED).size(),
                select(all, Phase.BROKEN, Verdict.HUNG).size(),
                timed.size(),
                select(all, Phase.REPAIRED, Verdict.FAILED).size(),
                select(all, Phase.REPAIRED, Verdict.HUNG).size(),
                timed.stream().mapToInt(Outcome::runs).sum() / seconds,
                timed.stream()
                        .mapToDouble(one -> one.runs / one.seconds)
                        .sorted()
                        .skip(timed.size() / 2)
                        .findFirst()
                        .orElse(0));
    }

    private static List<Outcome> select(List<Outcome> all, Phase phase, Verdict verdict) {
        return all.stream()
                .filter(one -> one.phase == phase && one.verdict == verdict)
                .toList();
    }
}
