package dev.gosched.internal.observe.steer;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Map;
import jdk.net.ExtendedSocketOptions;

/** Keeps other users from giving commands. Any of them can make a socket in {@code /tmp}. */
public final class OwnSocket {
    private OwnSocket() {}

    /** Fails unless both the file and the process that listens on it are that user's. */
    public static SocketChannel connect(Path socket, long userId) throws IOException {
        Map<String, Object> file = Files.readAttributes(socket, "unix:uid,owner", LinkOption.NOFOLLOW_LINKS);
        if (!Integer.valueOf((int) userId).equals(file.get("uid")))
            throw new IOException("the socket is another user's");
        SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket));
        boolean isOwn = false;
        try {
            // The file may have been replaced meanwhile. An image without jdk.net cannot ask who listens.
            isOwn = ModuleLayer.boot().findModule("jdk.net").isEmpty()
                    || channel.getOption(ExtendedSocketOptions.SO_PEERCRED)
                            .user()
                            .equals(file.get("owner"));
        } finally {
            if (!isOwn) channel.close();
        }
        if (!isOwn) throw new IOException("another user listens on the socket");
        return channel;
    }
}
