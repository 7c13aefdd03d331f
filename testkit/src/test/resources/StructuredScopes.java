import dev.gosched.testkit.Simulation;
import java.util.concurrent.StructuredTaskScope.Joiner;

static final ScopedValue<String> NAME = ScopedValue.newInstance();

void main() {
    var winners = new TreeSet<String>();
    var waits = new TreeSet<Duration>();
    for (ThreadFactory threads : List.of(Thread.ofVirtual().factory(), Thread.ofPlatform().factory())) {
        Simulation.ofSeeds(30).run(() -> {
            winners.add(ScopedValue.where(NAME, "a").call(() -> race(threads)));
            waits.add(timeOut());
        });
    }
    IO.println("winners " + winners);
    IO.println("timed out after " + waits);
}

String race(ThreadFactory threads) throws Exception {
    var answers = new ConcurrentLinkedQueue<String>();
    try (var scope = StructuredTaskScope.open(Joiner.awaitAllSuccessfulOrThrow(), config -> config.withThreadFactory(threads))) {
        scope.fork(() -> answers.add(NAME.get()));
        scope.fork(() -> answers.add("b"));
        scope.join();
    }
    return answers.peek();
}

Duration timeOut() throws Exception {
    Instant start = Instant.now();
    try (var scope = StructuredTaskScope.open(Joiner.awaitAllSuccessfulOrThrow(), config -> config.withTimeout(Duration.ofHours(1)))) {
        scope.fork(() -> new CountDownLatch(1).await(1, TimeUnit.DAYS));
        scope.join();
        throw new AssertionError("the scope did not time out");
    } catch (Exception e) { // its type differs between previews
        if (!e.toString().contains("Timeout")) throw e;
        return start.until(Instant.now());
    }
}
