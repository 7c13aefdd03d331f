package dev.gosched;

import dev.gosched.internal.scope.Uncaught;

/** An executor's task under {@link Go#propagate}. It runs even if an operator fails, or its future would never end. */
final class PropagatedTask implements Runnable {
    private final Runnable task;
    private final Body body;
    private boolean started;

    PropagatedTask(Runnable task) {
        this.task = task;
        this.body = Propagation.around(() -> {
            started = true;
            task.run();
        });
    }

    @Override
    public void run() {
        try {
            body.run();
        } catch (Throwable failure) {
            Uncaught.report(failure);
        }
        if (!started) task.run();
    }
}
