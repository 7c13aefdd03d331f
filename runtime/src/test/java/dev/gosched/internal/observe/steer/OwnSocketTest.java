package dev.gosched.internal.observe.steer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnSocketTest {
    private ServerSocketChannel command;
    private Path socket;
    private int user;

    @BeforeEach
    void listen(@TempDir Path directory) throws IOException {
        socket = directory.resolve("socket");
        command = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
        user = (int) Files.getAttribute(socket, "unix:uid");
    }

    @AfterEach
    void close() throws IOException {
        command.close();
    }

    @Test
    void aProcessConnectsToItsOwnUsersCommand() throws IOException {
        try (var channel = OwnSocket.connect(socket, user)) {
            assertThat(channel.isConnected()).isTrue();
        }
    }

    @Test
    void anotherUsersProcessDoesNotConnect() throws IOException {
        assertThatIOException()
                .isThrownBy(() -> OwnSocket.connect(socket, user + 1L))
                .withMessage("the socket is another user's");
        command.configureBlocking(false);
        assertThat(command.accept()).isNull();
    }

    @Test
    void aProcessHangsUpIfTheFileIsItsOwnButTheListenerIsNot() throws IOException {
        assumeTrue(user == 0, "only root can give a file away");
        Files.setAttribute(socket, "unix:uid", 65_534);
        assertThatIOException()
                .isThrownBy(() -> OwnSocket.connect(socket, 65_534))
                .withMessage("another user listens on the socket");
        try (var accepted = command.accept()) {
            assertThat(accepted.read(ByteBuffer.allocate(1))).isEqualTo(-1);
        }
    }
}
