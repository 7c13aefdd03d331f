// Raft on a network that loses, delays and partitions. RaftTest runs the same code in the test kit.
//
//   bin/gosched run examples/raft/Cluster.java

package raft;

import static dev.gosched.Go.*;

import dev.gosched.Chan;
import dev.gosched.Context;
import dev.gosched.sync.WaitGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ThreadLocalRandom;

/** Servers and the network between them. It throws if they ever break one of Raft's promises. */
public final class Cluster implements Raft.Host, AutoCloseable {
    private static final double LOSS = 0.1;
    private static final int MAX_DELAY_MILLIS = 30;
    private static final Duration RETRY = Duration.ofMillis(200);

    private static final class Server {
        final Chan<Raft.Message> inbox = Chan.buffered(64);
        final WaitGroup running = new WaitGroup();
        Raft.Disk disk = new Raft.Disk();
        Context.Cancellable life = Context.background().withCancel();
        volatile int committed;
    }

    private final List<Server> servers = new ArrayList<>();
    private final Map<Integer, Integer> leaderOfTerm = new ConcurrentHashMap<>();
    private final Map<Integer, Raft.Entry> agreed = new ConcurrentSkipListMap<>();
    private volatile Set<Integer> cutOff = Set.of();

    public static void main(String[] args) {
        run(() -> {
            try (var cluster = new Cluster(3)) {
                for (int server = 0; server < 3; server++) {
                    cluster.partition(Set.of(server));
                    cluster.commit("without-" + server);
                }
                System.out.println("committed " + cluster.commands());
            }
        });
    }

    Cluster(int size) {
        for (int id = 0; id < size; id++) servers.add(new Server());
        for (int id = 0; id < size; id++) start(id);
    }

    /** Offers a command to every server, of which only a leader takes it. */
    void propose(String command) {
        for (Server server : servers) server.inbox.trySend(new Raft.Propose(command));
    }

    /** Proposes a command until it is committed, so it may be committed more than once. */
    void commit(String command) {
        while (!commands().contains(command)) {
            propose(command);
            sleep(RETRY);
        }
    }

    /** The committed commands, in order and without repeats. */
    List<String> commands() {
        return agreed.values().stream()
                .map(Raft.Entry::command)
                .filter(command -> !command.isEmpty())
                .distinct()
                .toList();
    }

    boolean allHaveCaughtUp() {
        return servers.stream().allMatch(server -> server.committed == agreed.size());
    }

    /** From now on these servers reach only each other. */
    void partition(Set<Integer> group) {
        cutOff = Set.copyOf(group);
    }

    void restart(int id, boolean keepsDisk) {
        Server server = servers.get(id);
        stop(server);
        if (!keepsDisk) server.disk = new Raft.Disk();
        server.committed = 0;
        server.life = Context.background().withCancel();
        start(id);
    }

    @Override
    public void close() {
        servers.forEach(Cluster::stop);
    }

    private void start(int id) {
        Server server = servers.get(id);
        var raft = new Raft(id, servers.size(), server.disk, this);
        Context life = server.life;
        server.running.go(() -> raft.serve(life, server.inbox));
    }

    private static void stop(Server server) {
        server.life.cancel();
        server.running.await();
    }

    @Override
    public void send(int to, Raft.PeerMessage message) {
        var random = ThreadLocalRandom.current();
        if (cutOff.contains(to) != cutOff.contains(message.from()) || random.nextDouble() < LOSS) return;
        afterFunc(
                Duration.ofMillis(random.nextInt(MAX_DELAY_MILLIS)),
                () -> servers.get(to).inbox.trySend(message));
    }

    @Override
    public void elected(int server, int term) {
        if (leaderOfTerm.putIfAbsent(term, server) != null) throw new AssertionError("two leaders in term " + term);
    }

    @Override
    public void committed(int server, int index, Raft.Entry entry) {
        Raft.Entry earlier = agreed.putIfAbsent(index, entry);
        if (earlier != null && !earlier.equals(entry)) {
            throw new AssertionError("two entries were committed at " + index + ": " + earlier + " and " + entry);
        }
        servers.get(server).committed = index + 1;
    }
}
