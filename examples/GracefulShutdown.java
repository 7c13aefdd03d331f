// Graceful shutdown: on Ctrl-C or SIGTERM a service takes no more jobs, finishes those it has, and then exits.
//
//   bin/gosched run examples/GracefulShutdown.java

import static dev.gosched.Go.*;

import dev.gosched.Chan;
import dev.gosched.Context;
import dev.gosched.SendChan;
import dev.gosched.sync.ErrGroup;
import java.time.Duration;

public class GracefulShutdown {
    static final int WORKERS = 4;

    public static void main(String[] args) {
        // The JVM stays up until this context is closed, but for no more than the grace.
        try (var running = Context.onShutdown(Duration.ofSeconds(20));
                // Not under that context, which would interrupt the workers in the middle of a job.
                var workers = new ErrGroup(running.withoutCancel())) {
            IO.println("working; press Ctrl-C to stop");
            Chan<Integer> jobs = Chan.buffered(WORKERS);
            for (int i = 0; i < WORKERS; i++) {
                workers.go(() -> jobs.forEach(GracefulShutdown::work));
            }

            int accepted = accept(jobs, running, workers.context());
            jobs.close();
            workers.await();
            IO.println("stopped after " + accepted + " jobs");
        }
    }

    /** Queues jobs until the service is told to stop or a worker fails. */
    static int accept(SendChan<Integer> jobs, Context running, Context healthy) {
        int accepted = 0;
        while (!running.isDone() && select(jobs.onSend(accepted + 1), running.onDone(), healthy.onDone()) == 0) {
            accepted++;
        }
        return accepted;
    }

    static void work(int job) {
        sleep(Duration.ofMillis(200));
        IO.println("finished job " + job);
    }
}
