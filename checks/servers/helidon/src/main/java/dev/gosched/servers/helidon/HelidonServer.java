package dev.gosched.servers.helidon;

import dev.gosched.servers.busy.Busy;
import io.helidon.webserver.WebServer;
import io.helidon.webserver.http.HttpRouting;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The same endpoints as the Spring Boot application, less the database. */
public final class HelidonServer {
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
                                Busy.crunch(Long.parseLong(request.query().get("steps")))))
                .get("/busy-count", (_, response) -> response.send(Busy.count()));
    }
}
