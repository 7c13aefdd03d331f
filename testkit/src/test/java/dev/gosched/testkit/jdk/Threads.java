package dev.gosched.testkit.jdk;

/** What the programs need in order to run and to fail, with no library. */
final class Threads {
    interface Action {
        void run() throws Exception;
    }

    private Threads() {}

    /** Runs each action on a thread of its own, waits for all, and fails if any threw. */
    static void together(Action... actions) throws InterruptedException {
        var threads = new Thread[actions.length];
        var failures = new Throwable[actions.length];
        for (int i = 0; i < actions.length; i++) {
            int index = i;
            Action action = actions[i];
            threads[i] = new Thread(() -> {
                try {
                    action.run();
                } catch (Exception | AssertionError e) {
                    failures[index] = e;
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
        for (Throwable failure : failures) {
            if (failure != null) throw new AssertionError(failure.toString(), failure);
        }
    }

    static void twice(Action action) throws InterruptedException {
        together(action, action);
    }

    static void check(boolean holds, String otherwise) {
        if (!holds) throw new AssertionError(otherwise);
    }
}
