package dev.gosched.bench;

import java.util.List;
import java.util.stream.Stream;

/** One contestant in a table: a peer, with any JVM options that make it a variant. */
record Column(String label, Peer peer, List<String> jvmOptions) {
    static Column of(Peer peer, String... jvmOptions) {
        return new Column((peer + " " + String.join(" ", jvmOptions)).strip(), peer, List.of(jvmOptions));
    }

    static List<Column> plain(Peer... peers) {
        return Stream.of(peers).map(Column::of).toList();
    }

    Column labelled(String other) {
        return new Column(other, peer, jvmOptions);
    }
}
