package dev.gosched.unchanged;

import static dev.gosched.unchanged.Running.call;
import static dev.gosched.unchanged.Running.start;
import static dev.gosched.unchanged.Running.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.internal.Assembly;
import dev.gosched.internal.sched.Settings;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ThreadFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A TCP connection, through each of the JDK's implementations. */
class SocketsTest extends OnNetpoller {
    /** More than the kernel buffers, so that a writer must wait. */
    private static final byte[] FLOOD = new byte[16 << 20];

    static {
        new Random(1).nextBytes(FLOOD);
    }

    @ParameterizedTest
    @EnumSource
    void noMessageIsLeftUnreadWhateverItsSizeAndTiming(Api api) throws Exception {
        try (var link = Link.open(api)) {
            var echo = start(() -> {
                byte[] buffer = new byte[64];
                for (int count; (count = link.near().getInputStream().read(buffer)) > 0; ) {
                    link.near().getOutputStream().write(buffer, 0, count);
                }
            });
            var client = start(() -> {
                var random = new Random(2);
                for (int i = 0; i < 3_000; i++) {
                    byte[] message = Arrays.copyOfRange(FLOOD, i, i + 1 + random.nextInt(130));
                    int split = random.nextInt(message.length);
                    link.far().getOutputStream().write(message, 0, split);
                    link.far().getOutputStream().write(message, split, message.length - split);
                    assertThat(link.far().getInputStream().readNBytes(message.length))
                            .isEqualTo(message);
                }
                link.far().shutdownOutput();
            });

            client.result();
            echo.result();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aReadTimesOutAndTheSocketStillWorks(Api api) throws Exception {
        try (var link = Link.open(api).used()) {
            link.near().setSoTimeout(10);
            assertThat(call(link::read).failure()).isInstanceOf(SocketTimeoutException.class);

            link.near().setSoTimeout(0);
            link.used();
        }
    }

    @ParameterizedTest
    @EnumSource
    void anInterruptEndsAReadAndClosesTheSocket(Api api) throws Exception {
        try (var link = Link.open(api).used()) {
            var reader = call(link::read).parked();
            reader.thread().interrupt();

            assertThat(reader.failure()).isInstanceOfAny(SocketException.class, ClosedChannelException.class);
            assertThat(link.near().isClosed()).isTrue();
        }
    }

    @ParameterizedTest
    @EnumSource
    void closingEndsAReadAndAWrite(Api api) throws Exception {
        try (var link = Link.open(api).used()) {
            var reader = call(link::read).parked();
            var writer = start(() -> link.near().getOutputStream().write(FLOOD)).parked();

            link.near().close();

            assertThat(List.of(reader.failure(), writer.failure()))
                    .allMatch(e -> e instanceof SocketException || e instanceof ClosedChannelException);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aResetEndsAReadAndAWrite(Api api) throws Exception {
        try (var link = Link.open(api).used()) {
            var reader = call(link::read).parked();
            var writer = start(() -> link.near().getOutputStream().write(FLOOD)).parked();

            link.far().setSoLinger(true, 0);
            link.far().close();

            assertThat(writer.failure()).isInstanceOf(IOException.class);
            // The kernel reports a reset once, so the reader may see only the end of input.
            until("the read has ended", reader.outcome()::isDone);
        }
    }

    @ParameterizedTest
    @EnumSource
    void shuttingInputDownEndsARead(Api api) throws Exception {
        try (var link = Link.open(api).used()) {
            var reader = call(link::read).parked();
            link.near().shutdownInput();

            assertThat(reader.result()).isNull();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aHalfClosedSocketStillWrites(Api api) throws Exception {
        try (var link = Link.open(api).used()) {
            var reader = call(link::read).parked();
            link.far().shutdownOutput();
            assertThat(reader.result()).isNull();

            var writer = start(() -> link.near().getOutputStream().write(FLOOD)).parked();
            assertFloodArrives(link);
            writer.result();
        }
    }

    /** One event stands for both, and the read that gets the data is short. */
    @ParameterizedTest
    @EnumSource
    void theEndOfInputIsSeenWhenItComesWithTheLastData(Api api) throws Exception {
        for (int i = 0; i < 30; i++) {
            try (var link = Link.open(api).used()) {
                link.send("last");
                link.far().shutdownOutput();
                letTheNetpollerCatchUp();

                assertThat(call(() -> link.read() + " " + link.read()).result()).isEqualTo("last null");
            }
        }
    }

    /** A read stops short at urgent data, although more is there. */
    @ParameterizedTest
    @EnumSource
    void dataBehindUrgentDataIsRead(Api api) throws Exception {
        for (boolean inline : List.of(true, false)) {
            try (var link = Link.open(api).used()) {
                link.near().setOOBInline(inline);
                link.send("before");
                link.far().sendUrgentData('!');
                link.send("after");
                letTheNetpollerCatchUp();

                var reader = call(() -> {
                    var text = new StringBuilder();
                    while (text.indexOf("after") < 0) text.append(link.read());
                    return text.toString();
                });
                assertThat(reader.result()).isEqualTo(inline ? "before!after" : "beforeafter");
            }
        }
    }

    /** Events are delivered in order, so once a later one has woken a reader the earlier ones are in. */
    private static void letTheNetpollerCatchUp() throws Exception {
        Link.open(Api.SOCKET).used().close();
    }

    @ParameterizedTest
    @EnumSource
    void aReaderAndABlockedWriterWakeSeparately(Api api) throws Exception {
        try (var link = Link.open(api).used()) {
            var writer = start(() -> link.near().getOutputStream().write(FLOOD)).parked();
            link.used();
            var reader = call(link::read).parked();

            assertFloodArrives(link);
            writer.result();
            reader.parked();
            link.send("last");

            assertThat(reader.result()).isEqualTo("last");
        }
    }

    private static void assertFloodArrives(Link link) throws Exception {
        byte[] received =
                call(() -> link.far().getInputStream().readNBytes(FLOOD.length)).result();
        assertThat(Arrays.mismatch(received, FLOOD)).isEqualTo(-1);
    }

    @ParameterizedTest
    @EnumSource
    void everyKindOfThreadCanTakeItsTurnOnOneSocket(Api api) throws Exception {
        var other = Assembly.create(Settings.fromSystemProperties());
        List<ThreadFactory> kinds = List.of(
                Running.ON_GOSCHED,
                Thread.ofPlatform().daemon().factory(),
                Thread.ofVirtual().factory(),
                other::newThread);
        var random = new Random(3);
        try (var link = Link.open(api).used()) {
            for (int i = 0; i < 300; i++) {
                boolean sentFirst = random.nextBoolean();
                if (sentFirst) link.send("turn " + i);
                var reader = call(kinds.get(random.nextInt(kinds.size())), link::read);
                if (!sentFirst) {
                    if (reader.thread().isVirtual()) reader.parked();
                    link.send("turn " + i);
                }
                assertThat(reader.result()).isEqualTo("turn " + i);
            }
        }
    }
}
