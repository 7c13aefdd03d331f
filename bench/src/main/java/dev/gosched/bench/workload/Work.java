package dev.gosched.bench.workload;

/** A piece of a workload. Whatever it throws fails the case. */
public interface Work {
    void run() throws Exception;

    default Runnable unchecked() {
        return () -> {
            try {
                run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        };
    }
}
