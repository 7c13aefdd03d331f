package dev.gosched.servers.helidon;

import io.helidon.webserver.WebServer;
import io.helidon.webserver.http.HttpRouting;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The same endpoints as the Spring Boot application, less the database. */
public final class HelidonServer {
    private static final AtomicInteger BUSY = new AtomicInteger();

    private HelidonServer() {}

    public static void main(String[] args) {
        Logger.getLogger("").setLevel(Level.WARNING);
        WebServer server = WebServer.builder()
                .host("127.0.0.1")
                .port(0)
                .routing(HelidonServer::routes)
                .build()
                .start();
        System.out.println("listening on " + server.port());
    }

    private static void routes(HttpRouting.Builder routing) {
        routing.get("/hello", (_, response) -> response.send("hello"))
                .get(
                        "/thread",
                        (_, response) -> response.send(Thread.currentThread().toString()))
                .get(
                        "/busy",
                        (request, response) -> response.send(
                                crunch(Long.parseLong(request.query().get("steps")))))
                .get("/busy-count", (_, response) -> response.send(BUSY.toString()));
    }

    /** Uses the CPU, with no call that could yield. */
    private static String crunch(long steps) {
        BUSY.incrementAndGet();
        long x = steps;
        for (long i = 0; i < steps; i++) {
            x = (x ^ (x >>> 29)) * 0x9E3779B97F4A7C15L + i;
        }
        BUSY.decrementAndGet();
        return Long.toString(x);
    }
}
