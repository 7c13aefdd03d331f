package dev.gosched;

import static dev.gosched.Go.after;
import static dev.gosched.Go.async;
import static dev.gosched.Go.go;
import static dev.gosched.Go.goDetached;
import static dev.gosched.Go.otherwise;
import static dev.gosched.Go.select;
import static dev.gosched.Go.sleep;
import static dev.gosched.Go.yieldNow;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.internal.jvm.UnsupportedJvmError;
import dev.gosched.sync.ErrGroup;
import dev.gosched.sync.Mutex;
import dev.gosched.sync.RateLimiter;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.ChildJvm;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Whichever entry point a program reaches first, it works or says which flag is missing. */
class FirstTouchTest {
    @Test
    void withoutTheFlagEveryEntryPointNamesIt() {
        String expected = ": " + UnsupportedJvmError.class.getName()
                + ": gosched needs the JVM flag --add-opens java.base/java.lang=ALL-UNNAMED";
        assertThat(ChildJvm.of(Main.class).withoutAddOpens().run().succeeded().lines())
                .containsExactlyElementsOf(
                        Stream.of(Entry.values()).map(entry -> entry + expected).toList());
    }

    @Test
    void withoutTheFlagEveryLaterUseNamesItToo() {
        assertThat(ChildJvm.of(Again.class).withoutAddOpens().run().succeeded().lines())
                .hasSize(2 * Entry.values().length)
                .allSatisfy(line -> assertThat(line).contains("UnsupportedJvmError: gosched needs the JVM flag"));
    }

    @Test
    void withTheFlagEveryEntryPointWorksAndNothingWarns() {
        ChildJvm.Result result = ChildJvm.of(Main.class).run();
        assertThat(result.succeeded().lines())
                .containsExactlyElementsOf(Stream.of(Entry.values())
                        .map(entry -> entry + ": works")
                        .toList());
        assertThat(result.err()).isEmpty();
    }

    @Test
    void aBadNumberOfPsIsNamedAtEveryAttemptToStart() {
        String message = "gosched.procs must be a whole number from 1 to 32767, not \"many\"";
        assertThat(ChildJvm.of(Twice.class)
                        .flags("-Dgosched.procs=many")
                        .run()
                        .succeeded()
                        .lines())
                .containsExactly(message, message);
    }

    static final class Again {
        public static void main(String[] args) {
            for (int i = 0; i < 2; i++) Stream.of(Entry.values()).forEach(Main::attempt);
        }
    }

    static final class Twice {
        public static void main(String[] args) {
            for (int i = 0; i < 2; i++) {
                try {
                    go(() -> {});
                } catch (IllegalArgumentException e) {
                    System.out.println(e.getMessage());
                }
            }
        }
    }

    public enum Entry implements Runnable {
        GO,
        GO_DETACHED,
        ASYNC,
        RUN,
        YIELD,
        BLOCKING,
        MAX_PROCS,
        SET_MAX_PROCS,
        COUNT,
        SLEEP,
        AFTER,
        TIMER,
        TICKER,
        AFTER_FUNC,
        SEND,
        RECEIVE,
        CLOSE,
        SELECT,
        SELECT_READY,
        WAIT_GROUP,
        CONTEXT,
        EXECUTOR,
        WAIT_GROUP_GO,
        MUTEX,
        CONDITION,
        DEADLINE,
        ERR_GROUP,
        RATE_LIMITER,
        LOCK_OS_THREAD;

        @Override
        public void run() {
            Duration moment = Duration.ofNanos(1);
            switch (this) {
                case GO -> go(() -> {});
                case GO_DETACHED -> goDetached(() -> {});
                case ASYNC -> async(() -> 1).await();
                case RUN -> Go.run(() -> {});
                case YIELD -> yieldNow();
                case BLOCKING -> Go.blocking(() -> {});
                case MAX_PROCS -> Go.maxProcs();
                case SET_MAX_PROCS -> Go.setMaxProcs(1);
                case COUNT -> Go.goroutineCount();
                case SLEEP -> sleep(moment);
                case AFTER -> after(moment).receive();
                case TIMER -> Go.timer(moment).stop();
                case TICKER -> Go.ticker(moment).stop();
                case AFTER_FUNC -> Go.afterFunc(moment, () -> {});
                case SEND -> Chan.buffered(1).send(1);
                case RECEIVE -> Chan.unbuffered().tryReceive();
                case CLOSE -> Chan.unbuffered().close();
                case SELECT -> select(otherwise());
                case SELECT_READY ->
                    select(Chan.buffered(1).onSend(1), Chan.buffered(1).onSend(1));
                case WAIT_GROUP -> waitBriefly(new WaitGroup());
                case CONTEXT ->
                    Context.background().withTimeout(Duration.ofHours(1)).close();
                case EXECUTOR -> Go.newExecutor().close();
                case WAIT_GROUP_GO -> new WaitGroup().go(() -> {});
                case MUTEX -> waitBriefly(new Mutex());
                case CONDITION -> new Mutex().newCondition().signal();
                case DEADLINE -> Context.background().withDeadline(Instant.MAX).close();
                case ERR_GROUP -> new ErrGroup().close();
                case RATE_LIMITER -> new RateLimiter(1, 1).acquire(1);
                case LOCK_OS_THREAD -> Go.lockOSThread();
            }
        }

        private static void waitBriefly(WaitGroup group) {
            group.add(1);
            Thread.currentThread().interrupt();
            try {
                group.await();
            } catch (CancellationException expected) {
                // It got as far as waiting.
            } finally {
                Thread.interrupted();
            }
        }

        private static void waitBriefly(Mutex mutex) {
            try {
                if (mutex.tryLock()) mutex.tryLock(1, TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    /** A class loader for each entry point gives it an untouched copy of gosched, at far less cost than a JVM. */
    static final class Main {
        public static void main(String[] args) throws Exception {
            URL[] classes = {locationOf(Go.class), locationOf(Entry.class)};
            for (Entry entry : Entry.values()) {
                var loader = new URLClassLoader(classes, ClassLoader.getPlatformClassLoader());
                var copy = (Runnable) loader.loadClass(Entry.class.getName())
                        .getField(entry.name())
                        .get(null);
                attempt(copy);
            }
        }

        static void attempt(Runnable entry) {
            try {
                entry.run();
                System.out.println(entry + ": works");
            } catch (Throwable thrown) {
                System.out.println(entry + ": " + thrown);
            }
        }

        private static URL locationOf(Class<?> type) {
            return type.getProtectionDomain().getCodeSource().getLocation();
        }
    }
}
