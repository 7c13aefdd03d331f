package dev.gosched.hazards;

import dev.gosched.Go;
import java.io.BufferedReader;
import java.lang.ref.WeakReference;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;

/** A host under the agent, whose virtual threads and goroutines call an application that bundles the given jar. */
final class TwoCopies {
    void main(String[] args) throws Exception {
        Deployment.awaitCollection(share(new Deployment(args[0])));
        System.out.println("collected");
        Watchdog.await("the host to be idle", () -> !Deployment.hasThread("gosched-M"));
        System.out.println("the idle host answers: " + dump().endsWith("\0"));
    }

    private static WeakReference<ClassLoader> share(Deployment deployment) throws Exception {
        deployment.run("freeze");
        new Hogs().start().awaitFrozen().stop();
        System.out.println("each has frozen a hog");
        new Crew().start(2, () -> deployment.run("features")).await();
        deployment.run("compute");

        var over = new CountDownLatch(1);
        var entered = new CountDownLatch(1);
        Go.go(() -> waitInTheHost(entered, over));
        entered.await();
        Crew busy = new Crew().start(1, () -> {
            while (over.getCount() > 0) deployment.run("timer");
        });
        System.out.println("the host answers: " + dump().contains("waitInTheHost"));
        over.countDown();
        busy.await();
        return deployment.undeploy();
    }

    private static void waitInTheHost(CountDownLatch entered, CountDownLatch over) throws InterruptedException {
        entered.countDown();
        over.await();
    }

    /** Asks as {@code gosched dump} does. */
    private static String dump() throws Exception {
        Path socket = Path.of("/tmp/.gosched_pid" + ProcessHandle.current().pid());
        try (var server =
                        ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
                var channel = server.accept()) {
            channel.write(ByteBuffer.wrap("dump\n".getBytes(StandardCharsets.UTF_8)));
            channel.shutdownOutput();
            return new BufferedReader(Channels.newReader(channel, StandardCharsets.UTF_8))
                    .readAllAsString()
                    .stripTrailing();
        } finally {
            Files.deleteIfExists(socket);
        }
    }
}
