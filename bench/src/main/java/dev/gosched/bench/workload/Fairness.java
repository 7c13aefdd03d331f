package dev.gosched.bench.workload;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;

/** More short tasks than the Ps can serve, which become runnable again in different ways. */
public final class Fairness {
    private static final Duration NAP = Duration.ofMillis(1);

    private final Scheduler scheduler;

    public Fairness(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    public void sleepers(Run run) throws Exception {
        var group = new Group(run);
        for (int i = 0; i < run.get("tasks"); i++) {
            group.repeat(() -> scheduler.sleep(NAP));
        }
        group.measure();
    }

    /** Timers, yields, spawns, hand-offs and sockets, with the same number of each. */
    public void mixedWakeUps(Run run) throws Exception {
        var group = new Group(run);
        try (var listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            for (int i = 0; i < run.get("tasks"); i++) {
                group.repeat(() -> scheduler.sleep(NAP));
                group.repeat(scheduler::yieldNow);
                group.respawn(group.join());
                var ping = new Semaphore(0);
                var pong = new Semaphore(0);
                group.alternate(new End(ping::release, pong::acquire), new End(pong::release, ping::acquire));
                var client = new Socket(listener.getInetAddress(), listener.getLocalPort());
                group.alternate(group.endOf(client), group.endOf(listener.accept()));
            }
            group.measure();
        }
    }

    /** One side of a pair that takes turns. */
    private record End(Work signal, Work await) {}

    private final class Group {
        private final Run run;
        private final Load load;
        private final List<Member> members = new ArrayList<>();
        private final List<Socket> sockets = new ArrayList<>();

        /** Members do no work and keep no count until all of them have been started. */
        private volatile long begin = Long.MAX_VALUE;

        Group(Run run) throws InterruptedException {
            this.run = run;
            load = new Load(scheduler, run);
        }

        Member join() {
            var member = new Member();
            members.add(member);
            return member;
        }

        void repeat(Work pause) {
            Member member = join();
            load.start(() -> {
                while (member.takeTurn()) {
                    pause.run();
                }
            });
        }

        void respawn(Member member) {
            load.start(() -> {
                if (member.takeTurn()) {
                    respawn(member);
                }
            });
        }

        void alternate(End first, End second) throws Exception {
            second.signal().run();
            for (End end : List.of(first, second)) {
                Member member = join();
                load.start(() -> {
                    boolean more;
                    do {
                        end.await().run();
                        more = member.takeTurn();
                        end.signal().run();
                    } while (more);
                });
            }
        }

        End endOf(Socket socket) throws Exception {
            sockets.add(socket);
            socket.setTcpNoDelay(true);
            return new End(
                    () -> socket.getOutputStream().write(1),
                    () -> run.check(1, socket.getInputStream().read()));
        }

        void measure() throws Exception {
            begin = load.elapsedNanos();
            load.waitUntil(Load.after(run.window()));
            load.finish();
            for (Socket socket : sockets) {
                socket.close();
            }
            run.check(members.size(), members.stream().filter(m -> m.ended).count());
            var turns = members.stream().mapToLong(m -> m.turns).summaryStatistics();
            long longest = members.stream().mapToLong(m -> m.longestWait).max().orElseThrow();
            run.report(Metric.TURN_SPREAD, (double) turns.getMax() / Math.max(1, turns.getMin()));
            run.report(Metric.MAX, longest / 1e6);
        }

        private final class Member {
            long turns;
            long longestWait;
            boolean ended;
            private long lastTurn;

            /** Returns whether the load goes on. */
            boolean takeTurn() {
                long now = load.elapsedNanos();
                ended = load.isStopped();
                if (now >= begin) {
                    longestWait = Math.max(longestWait, now - Math.max(begin, lastTurn));
                    Arithmetic.perform(run.steps(run.get("turnMicros")));
                    turns += ended ? 0 : 1;
                    lastTurn = load.elapsedNanos();
                }
                return !ended;
            }
        }
    }
}
