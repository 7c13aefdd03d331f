package dev.gosched.internal.observe.warn;

import dev.gosched.internal.jvm.ServiceThreads;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints what its checks find. A check that has warned rests for a minute. */
public final class Watchdog {
    private static final long REST_NANOS = 60_000_000_000L;

    private final List<Check> checks;
    private final long[] restsUntil;
    private @Nullable Thread printer;

    public Watchdog(List<Check> checks) {
        this.checks = checks;
        this.restsUntil = new long[checks.size()];
    }

    public void look(long now) {
        if (printer != null && printer.isAlive()) return;
        String warnings = collect(now);
        if (warnings.isEmpty()) return;
        // The goroutine that is stuck may hold the lock of System.err, and the caller has other work.
        printer = ServiceThreads.create("gosched-warning", () -> System.err.print(warnings));
        ServiceThreads.tryStart(printer);
    }

    String collect(long now) {
        StringBuilder warnings = new StringBuilder();
        for (int i = 0; i < checks.size(); i++) {
            String warning = now < restsUntil[i] ? "" : checks.get(i).look(now);
            if (warning.isEmpty()) continue;
            warnings.append("gosched: ").append(warning);
            restsUntil[i] = now + REST_NANOS;
        }
        return warnings.toString();
    }
}
