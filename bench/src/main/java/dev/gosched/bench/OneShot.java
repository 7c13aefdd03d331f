package dev.gosched.bench;

import com.google.gson.Gson;
import dev.gosched.bench.workload.Run;
import java.util.Map;

/** A process that performs one workload once. Its arguments are the peer and a {@link Job}. */
public final class OneShot {
    private OneShot() {}

    public static void main(String[] args) throws ReflectiveOperationException {
        Thread.setDefaultUncaughtExceptionHandler((_, failure) -> WorkloadBenchmark.abort(failure));
        Job job = new Gson().fromJson(args[1], Job.class);
        Run run = job.perform(Peer.valueOf(args[0]));
        System.out.println(new Gson().toJson(Map.of("metrics", run.metrics())));
        Runtime.getRuntime().halt(0);
    }
}
