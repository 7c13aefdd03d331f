package dev.gosched.servers.jetty;

import java.nio.file.Path;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.VirtualThreadPool;

/**
 * Jetty on virtual threads. {@code -Dport} chooses the port. {@code -Dnotes=FILE} adds {@link Notes}, which need Redis;
 * without it the server has only the routes that the other servers have.
 */
public final class JettyServer {
    private static final int ACCEPT_QUEUE = 1024;

    private JettyServer() {}

    public static void main(String[] args) throws Exception {
        var routes = new Handler.Sequence(Routes.plain());
        String notes = System.getProperty("notes");
        if (notes != null) {
            routes.addHandler(Routes.of(new Notes(Path.of(notes))));
        }

        var server = new Server(new VirtualThreadPool());
        var connector = new ServerConnector(server);
        connector.setHost("127.0.0.1");
        connector.setPort(Integer.getInteger("port", 0));
        connector.setAcceptQueueSize(ACCEPT_QUEUE);
        server.addConnector(connector);
        server.setHandler(routes);
        server.setStopAtShutdown(true);
        server.start();
        System.out.println("listening on " + connector.getLocalPort());
        server.join();
    }
}
