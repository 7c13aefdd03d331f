package dev.gosched.servers.tenants;

import dev.gosched.CpuGroup;
import dev.gosched.servers.busy.Busy;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.util.EnumSet;
import java.util.Set;
import org.eclipse.jetty.ee11.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.VirtualThreadPool;
import servlet.TenantFilter;

/** Servlets on virtual threads. {@code -Dtenants=A,B} adds the filter; without it the server needs nothing of gosched. */
public final class TenantServer {
    private TenantServer() {}

    public static void main(String[] args) throws Exception {
        var context = new ServletContextHandler();
        context.addServlet(new Answers(), "/*");
        String tenants = System.getProperty("tenants");
        if (tenants != null) {
            var filter = new TenantFilter(Set.of(tenants.split(",")), request -> request.getParameter("tenant"));
            context.addFilter(filter, "/*", EnumSet.of(DispatcherType.REQUEST, DispatcherType.ASYNC));
        }

        var threads = new VirtualThreadPool();
        threads.setMaxConcurrentTasks(0); // or a flood of 200 requests would take every thread
        var server = new Server(threads);
        var connector = new ServerConnector(server);
        connector.setHost(InetAddress.getLoopbackAddress().getHostAddress());
        connector.setAcceptQueueSize(1024);
        server.addConnector(connector);
        server.setHandler(context);
        server.start();
        System.out.println("listening on " + connector.getLocalPort());
        server.join();
    }

    private static final class Answers extends HttpServlet {
        private static final long serialVersionUID = 1;

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            String answer = switch (request.getPathInfo()) {
                case "/hello", "/health" -> "hello";
                case "/thread" -> Thread.currentThread().toString();
                case "/busy" -> Busy.crunch(Long.parseLong(request.getParameter("steps")));
                case "/busy-count" -> Busy.count();
                case "/cpu" ->
                    Long.toString(CpuGroup.named(request.getParameter("group"))
                            .cpuTime()
                            .toNanos());
                default -> throw new IOException("no such path");
            };
            response.setContentType("text/plain");
            response.getWriter().write(answer);
        }
    }
}
