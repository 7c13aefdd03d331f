package dev.gosched.bench.workload;

/** What the pub/sub broker carries, and the broker's dimensions. Mirrored in programs.go. */
public record Message(int topic, int value) {
    public static final int PUBLISHERS = 4;
    public static final int TOPICS = 16;
    public static final int SUBSCRIBERS_PER_TOPIC = 4;
    public static final int SUBSCRIBERS = TOPICS * SUBSCRIBERS_PER_TOPIC;
    public static final int BUFFER = 64;

    /** A publisher's message number {@code index}. */
    public static Message numbered(int index) {
        return new Message(Payload.scatter(index, 1_009) % TOPICS, index);
    }

    /** Ends the timed part of a broker's run, and checks the sum of the values delivered. */
    public static void finish(Run run, long delivered) {
        int each = run.share(PUBLISHERS);
        run.stop((long) PUBLISHERS * each * SUBSCRIBERS_PER_TOPIC);
        run.check(PUBLISHERS * Payload.sumBelow(each) * SUBSCRIBERS_PER_TOPIC, delivered);
    }
}
