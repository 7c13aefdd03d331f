package dev.gosched.diag;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.Chan;
import dev.gosched.DeadlockException;
import dev.gosched.Go;
import dev.gosched.internal.Assembly;
import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.sync.Pool;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.Await;
import dev.gosched.testing.ChildJvm;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import javax.management.NotificationEmitter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The default check, which looks at the whole process. Each scenario therefore has a JVM of its own. */
@Tag("slow")
class DeadlockWatchTest {
    private static final Chan<Integer> CHAN = Chan.unbuffered();

    @Test
    void aRunThrowsOnceNothingElseCanRunAndNoCollectionIsMade() {
        var result = ChildJvm.of(Proven.class).flags("-Xlog:gc").run();
        assertThat(result.succeeded()).contains("Using G1").doesNotContain("Pause Full");
    }

    @Test
    void withoutAProofOrARunThereIsAWarningWithTheDump() {
        sideBySide(List.of("no run", "upcall", "listener", "hook", "idle pool"), scenario -> {
            var result = ChildJvm.of(Warned.class).run(scenario);
            assertThat(result.succeeded())
                    .as(scenario)
                    .contains(scenario.equals("no run") ? "asleep - deadlock!" : "asleep - probably a deadlock")
                    .contains("[chan receive", "thread \"main\"", "DeadlockWatchTest.java:")
                    .containsPattern("nobody has read the failure of goroutine \\d+ from .*Warned: .*the sender's");
        });
    }

    @Test
    void theJdksIdleHelpersHideNoDeadlockAndItsBusyOnesCauseNoFalseOne() {
        sideBySide(
                List.of("socket", "timer", "sleeper"),
                scenario -> ChildJvm.of(BesideHelpers.class).run(scenario).succeeded());
    }

    /** The children sleep for nearly all of their time. */
    private static void sideBySide(List<String> scenarios, Consumer<String> check) {
        scenarios.stream()
                .map(each -> CompletableFuture.runAsync(() -> check.accept(each), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    static final class Proven {
        public static void main(String[] args) throws InterruptedException {
            new Pool<>(Object::new).put(new Object()); // starts our cleaner
            freezeAHog(); // makes our own upcall
            Thread sender = Thread.ofPlatform().start(() -> {
                Go.sleep(Duration.ofMillis(2_300));
                CHAN.send(1);
            });
            Go.run(CHAN::receive);
            sender.join();

            // The inner run throws, and the outer one lives to handle that.
            Go.run(() -> assertThatThrownBy(() -> Go.run(CHAN::receive))
                    .isInstanceOf(DeadlockException.class)
                    .hasMessageContaining("[chan receive, "));
        }

        private static void freezeAHog() {
            var hogs = new WaitGroup();
            var stopped = new AtomicBoolean();
            for (int i = 0; i <= Go.maxProcs(); i++) {
                hogs.go(() -> {
                    while (!stopped.get()) Thread.onSpinWait();
                });
            }
            Await.until("a hog is frozen", () -> Assembly.shared().stats().timesFrozen() > 0);
            stopped.set(true);
            hogs.await();
        }
    }

    /** The JDK's own scheduler runs the virtual threads here, so the check sees only the helpers that serve them. */
    @SuppressWarnings("FutureReturnValueIgnored")
    static final class BesideHelpers {
        private static final long LONGER_THAN_THE_CHECK_MILLIS = 3_300;

        public static void main(String[] args) throws Exception {
            switch (args[0]) {
                case "socket" -> sendAfterASocketsWait();
                case "timer" ->
                    new CompletableFuture<Integer>()
                            .completeOnTimeout(1, LONGER_THAN_THE_CHECK_MILLIS, TimeUnit.MILLISECONDS)
                            .thenAccept(CHAN::send);
                default ->
                    Thread.startVirtualThread(() -> {
                        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(LONGER_THAN_THE_CHECK_MILLIS);
                        while (System.nanoTime() < end) LockSupport.parkNanos(100_000);
                        CHAN.send(1);
                    });
            }
            Go.run(CHAN::receive);
            assertThatThrownBy(() -> Go.run(CHAN::receive)).isInstanceOf(DeadlockException.class);
        }

        /** The peer counts as one of the JVM's own threads, so only the socket shows that something may come. */
        private static void sendAfterASocketsWait() throws IOException {
            var listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
            Runnable peer = () -> {
                try {
                    Thread.sleep(LONGER_THAN_THE_CHECK_MILLIS);
                    new Socket(listener.getInetAddress(), listener.getLocalPort()).close();
                } catch (IOException | InterruptedException e) {
                    throw new AssertionError(e);
                }
            };
            ServiceThreads.create("peer", peer).start();
            Thread.startVirtualThread(() -> {
                try (listener) {
                    listener.accept().close();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
                CHAN.send(1);
            });
        }
    }

    static final class Warned {
        @SuppressWarnings("restricted")
        public static void main(String[] args) throws Exception {
            switch (args[0]) {
                case "upcall" ->
                    Linker.nativeLinker()
                            .upcallStub(
                                    MethodHandles.empty(MethodType.methodType(void.class)),
                                    FunctionDescriptor.ofVoid(),
                                    Arena.global());
                case "listener" ->
                    ((NotificationEmitter) ManagementFactory.getMemoryMXBean())
                            .addNotificationListener((_, _) -> CHAN.trySend(1), null, null);
                case "hook" -> Runtime.getRuntime().addShutdownHook(new Thread(() -> CHAN.trySend(1)));
                case "idle pool" -> Executors.newFixedThreadPool(1).execute(() -> {});
                default -> {}
            }
            System.setErr(new PrintStream(OutputStream.nullOutputStream()) {
                @Override
                public void print(Object warning) {
                    System.out.println(warning);
                    Runtime.getRuntime().halt(0);
                }
            });
            var sender = Go.async(() -> {
                throw new IllegalStateException("the sender's");
            });
            try {
                if (args[0].equals("no run")) CHAN.receive();
                else Go.run(CHAN::receive);
            } catch (DeadlockException withoutProof) {
                Runtime.getRuntime().halt(1);
            }
            sender.await();
        }
    }
}
