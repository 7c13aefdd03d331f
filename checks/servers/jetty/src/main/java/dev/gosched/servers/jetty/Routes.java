package dev.gosched.servers.jetty;

import dev.gosched.servers.busy.Busy;
import java.util.Map;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Answers a request with the text that its path's route returns. */
final class Routes extends Handler.Abstract {
    private interface Route {
        String answer(Request request) throws Exception;
    }

    private final Map<String, Route> byPath;

    private Routes(Map<String, Route> byPath) {
        this.byPath = byPath;
    }

    static Routes plain() {
        return new Routes(Map.of(
                "/hello", _ -> "hello",
                "/thread", _ -> Thread.currentThread().toString(),
                "/busy", request -> Busy.crunch(number(request, "steps")),
                "/busy-count", _ -> Busy.count()));
    }

    static Routes of(Notes notes) {
        return new Routes(Map.of(
                "/notes", request -> Long.toString(notes.add(Plugin.tidy(Content.Source.asString(request)))),
                "/from-redis", request -> notes.fromRedis(number(request, "id")),
                "/from-sqlite", request -> notes.fromSqlite(number(request, "id"))));
    }

    private static long number(Request request, String name) {
        return Long.parseLong(Request.extractQueryParameters(request).getValue(name));
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws Exception {
        Route route = byPath.get(Request.getPathInContext(request));
        if (route == null) {
            return false;
        }
        Content.Sink.write(response, true, route.answer(request), callback);
        return true;
    }
}
