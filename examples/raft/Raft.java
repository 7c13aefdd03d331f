package raft;

import static dev.gosched.Go.*;

import dev.gosched.Chan;
import dev.gosched.Context;
import dev.gosched.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** One server of the Raft consensus algorithm: elections and a replicated log. One goroutine owns all of its state. */
final class Raft {
    private static final Duration HEARTBEAT = Duration.ofMillis(50);
    private static final int MIN_ELECTION_MILLIS = 150;
    private static final int NOBODY = -1;

    /** A leader's first entry has no command. Committing it commits what earlier leaders left. */
    record Entry(int term, String command) {}

    sealed interface Message {}

    record Propose(String command) implements Message {}

    sealed interface PeerMessage extends Message {
        int term();

        int from();
    }

    record RequestVote(int term, int from, int logSize, int lastTerm) implements PeerMessage {}

    record Vote(int term, int from) implements PeerMessage {}

    /** The entries belong after the first {@code offset} of the log, the last of which has {@code previousTerm}. */
    record Append(int term, int from, int offset, int previousTerm, List<Entry> entries, int committed)
            implements PeerMessage {}

    /** If accepted, how much of the log now matches the leader's. If not, the offset to try next. */
    record Appended(int term, int from, boolean accepted, int length) implements PeerMessage {}

    /** What a real server writes to disk before it answers. */
    static final class Disk {
        int term;
        int votedFor = NOBODY;
        final List<Entry> log = new ArrayList<>();
    }

    /** A server's surroundings. Messages may be lost, delayed or reordered. */
    interface Host {
        void send(int to, PeerMessage message);

        void elected(int server, int term);

        void committed(int server, int index, Entry entry);
    }

    private enum Role {
        FOLLOWER,
        CANDIDATE,
        LEADER
    }

    private final int id;
    private final int servers;
    private final Disk disk;
    private final Host host;
    private final Timer alarm = timer(electionTimeout());
    private final Set<Integer> votes = new HashSet<>();
    private final int[] nextOffset;
    private final int[] matched;
    private Role role = Role.FOLLOWER;
    private int committed;

    Raft(int id, int servers, Disk disk, Host host) {
        this.id = id;
        this.servers = servers;
        this.disk = disk;
        this.host = host;
        this.nextOffset = new int[servers];
        this.matched = new int[servers];
    }

    /** Serves until the context is done. */
    void serve(Context life, Chan<Message> inbox) {
        var message = inbox.onReceive();
        var rang = alarm.chan().onReceive();
        for (int chosen; (chosen = select(life.onDone(), message, rang)) != 0; ) {
            if (chosen == 1) handle(message.value());
            else if (role == Role.LEADER) replicate();
            else standForElection();
        }
        alarm.stop();
    }

    private void handle(Message message) {
        if (message instanceof PeerMessage peer) {
            if (peer.term() < disk.term) return;
            if (peer.term() > disk.term) enterTerm(peer.term());
        }
        switch (message) {
            case Propose proposal -> append(proposal.command());
            case RequestVote request -> consider(request);
            case Vote vote -> count(vote.from());
            case Append append -> follow(append);
            case Appended reply -> noteProgress(reply);
        }
    }

    // Elections

    private static Duration electionTimeout() {
        return Duration.ofMillis(ThreadLocalRandom.current().nextInt(MIN_ELECTION_MILLIS, 2 * MIN_ELECTION_MILLIS));
    }

    private void enterTerm(int term) {
        if (role == Role.LEADER) alarm.reset(electionTimeout());
        role = Role.FOLLOWER;
        disk.term = term;
        disk.votedFor = NOBODY;
    }

    private void standForElection() {
        enterTerm(disk.term + 1);
        role = Role.CANDIDATE;
        disk.votedFor = id;
        alarm.reset(electionTimeout());
        votes.clear();
        for (int peer = 0; peer < servers; peer++) {
            if (peer != id) host.send(peer, new RequestVote(disk.term, id, disk.log.size(), lastTerm()));
        }
        count(id);
    }

    private void consider(RequestVote request) {
        boolean isUpToDate = request.lastTerm() != lastTerm()
                ? request.lastTerm() > lastTerm()
                : request.logSize() >= disk.log.size();
        if (!isUpToDate || (disk.votedFor != NOBODY && disk.votedFor != request.from())) return;
        disk.votedFor = request.from();
        alarm.reset(electionTimeout());
        host.send(request.from(), new Vote(disk.term, id));
    }

    private void count(int voter) {
        if (role != Role.CANDIDATE || !votes.add(voter) || votes.size() <= servers / 2) return;
        role = Role.LEADER;
        Arrays.fill(nextOffset, disk.log.size());
        Arrays.fill(matched, 0);
        host.elected(id, disk.term);
        append("");
    }

    // Leading

    private void append(String command) {
        if (role != Role.LEADER) return;
        disk.log.add(new Entry(disk.term, command));
        matched[id] = disk.log.size();
        replicate();
    }

    private void replicate() {
        for (int peer = 0; peer < servers; peer++) {
            if (peer != id) sendEntries(peer);
        }
        alarm.reset(HEARTBEAT);
    }

    private void sendEntries(int peer) {
        int offset = nextOffset[peer];
        List<Entry> entries = List.copyOf(disk.log.subList(offset, disk.log.size()));
        host.send(peer, new Append(disk.term, id, offset, termBefore(offset), entries, committed));
    }

    private void noteProgress(Appended reply) {
        if (role != Role.LEADER) return;
        nextOffset[reply.from()] = reply.length();
        if (!reply.accepted()) {
            sendEntries(reply.from());
            return;
        }
        matched[reply.from()] = Math.max(matched[reply.from()], reply.length());
        int onMajority = Arrays.stream(matched).sorted().toArray()[(servers - 1) / 2];
        // An entry of an earlier term can still be overwritten, however many servers have it.
        if (termBefore(onMajority) == disk.term) commit(onMajority);
    }

    // Following

    private void follow(Append append) {
        role = Role.FOLLOWER;
        alarm.reset(electionTimeout());
        if (append.offset() > disk.log.size() || termBefore(append.offset()) != append.previousTerm()) {
            int retryAt = Math.min(append.offset() - 1, disk.log.size());
            host.send(append.from(), new Appended(disk.term, id, false, retryAt));
            return;
        }
        int length = append.offset();
        for (Entry entry : append.entries()) {
            // A late message repeats old entries, and must not cut off what follows them.
            if (length < disk.log.size() && disk.log.get(length).term() != entry.term()) {
                disk.log.subList(length, disk.log.size()).clear();
            }
            if (length++ == disk.log.size()) disk.log.add(entry);
        }
        commit(Math.min(append.committed(), length));
        host.send(append.from(), new Appended(disk.term, id, true, length));
    }

    private void commit(int length) {
        for (; committed < length; committed++) host.committed(id, committed, disk.log.get(committed));
    }

    private int lastTerm() {
        return termBefore(disk.log.size());
    }

    private int termBefore(int offset) {
        return offset == 0 ? 0 : disk.log.get(offset - 1).term();
    }
}
