package dev.gosched.internal.netpoll;

import dev.gosched.internal.jvm.sockets.SocketHook;
import dev.gosched.internal.wait.WaitLock;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The netpoller's record of each file descriptor, by number. The OS reuses low numbers, so the table stays dense. */
final class Descriptors implements SocketHook.Sockets {
    private final WaitLock growth = new WaitLock();
    private volatile @Nullable Descriptor[] table = new Descriptor[0];

    Descriptor get(int fd) {
        Descriptor known = find(fd);
        return known != null ? known : add(fd);
    }

    private @Nullable Descriptor find(int fd) {
        @Nullable Descriptor[] current = table;
        return fd >= 0 && fd < current.length ? current[fd] : null;
    }

    private Descriptor add(int fd) {
        growth.lock();
        try {
            @Nullable Descriptor[] current = fd < table.length ? table : Arrays.copyOf(table, fd + fd / 2 + 64);
            Descriptor descriptor = current[fd];
            if (descriptor == null) descriptor = new Descriptor(fd);
            current[fd] = descriptor;
            table = current;
            return descriptor;
        } finally {
            growth.unlock();
        }
    }

    @Override
    public void reading(int fd) {
        get(fd).beforeRead();
    }

    @Override
    public void closing(int fd) {
        Descriptor descriptor = find(fd);
        if (descriptor != null) descriptor.closing();
    }
}
