// A bounded crawler: follows links within one site, a few at a time, and prints the status of each page.
//
//   bin/gosched run examples/Crawler.java URL [MAX_PAGES]

import static dev.gosched.Go.*;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gosched.Chan;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;

public class Crawler {
    static final int WORKERS = 4;
    static final int DEFAULT_MAX_PAGES = 50;
    static final int MAX_PAGE_BYTES = 4 << 20;
    static final int TIMEOUT_SECONDS = 10;
    static final Pattern LINK = Pattern.compile("(?i)\\bhref=[\"']([^\"'<>]+)[\"']");

    record Page(URI address, String status, List<URI> links) {}

    public static void main(String[] args) {
        Optional<URI> start = Stream.of(args).findFirst().flatMap(url -> resolve(URI.create(""), url));
        if (start.isEmpty() || args.length > 2 || (args.length == 2 && !args[1].matches("[1-9]\\d{0,5}"))) {
            System.err.println("usage: Crawler.java http[s]://HOST[/PATH] [MAX_PAGES]");
            System.exit(2);
        }
        int maxPages = args.length > 1 ? Integer.parseInt(args[1]) : DEFAULT_MAX_PAGES;

        try (var http = HttpClient.newHttpClient()) {
            run(() -> {
                Chan<URI> jobs = Chan.unbuffered();
                Chan<Page> pages = Chan.unbuffered();
                for (int i = 0; i < WORKERS; i++) {
                    go(() -> {
                        for (URI address : jobs) {
                            pages.send(fetch(http, address));
                        }
                    });
                }
                direct(start.get(), maxPages, jobs, pages);
                jobs.close();
            });
        }
    }

    /** Hands addresses out and takes pages in with one select, so that neither side can block the other. */
    static void direct(URI start, int maxPages, Chan<URI> jobs, Chan<Page> pages) {
        Set<URI> seen = new HashSet<>(Set.of(start));
        var waiting = new ArrayDeque<>(seen);
        var unfinished = new HashSet<>(seen);
        var takePage = pages.onReceive().thenRun(page -> {
            IO.println(page.status() + " " + page.address());
            unfinished.remove(page.address());
            for (URI link : page.links()) {
                if (seen.size() < maxPages && isSameSite(start, link) && seen.add(link)) {
                    waiting.add(link);
                    unfinished.add(link);
                }
            }
        });
        while (!unfinished.isEmpty()) {
            select(takePage, jobs.onSend(waiting.peek()).thenRun(waiting::poll).when(!waiting.isEmpty()));
        }
    }

    /** A redirect counts as a link, so it cannot lead off the site either. */
    static Page fetch(HttpClient http, URI address) throws InterruptedException {
        var body = BodyHandlers.limiting(BodyHandlers.ofString(), MAX_PAGE_BYTES);
        var exchange = http.sendAsync(HttpRequest.newBuilder(address).build(), body);
        try {
            HttpResponse<String> response = exchange.get(TIMEOUT_SECONDS, SECONDS);
            var links = Stream.concat(
                            response.headers().firstValue("Location").stream(),
                            LINK.matcher(response.body()).results().map(link -> link.group(1)))
                    .flatMap(link -> resolve(address, link.replace("&amp;", "&")).stream());
            return new Page(address, Integer.toString(response.statusCode()), links.toList());
        } catch (ExecutionException e) {
            return new Page(address, e.getCause().getClass().getSimpleName(), List.of());
        } catch (TimeoutException e) {
            return new Page(address, "timeout", List.of());
        } finally {
            exchange.cancel(true);
        }
    }

    /** The page that a link names, less any fragment; empty if it is not a web address. */
    static Optional<URI> resolve(URI base, String link) {
        try {
            URI target = base.resolve(new URI(link.replaceFirst("#.*", "")));
            if (link.startsWith("#")
                    || target.getHost() == null
                    || !target.toString().matches("(?i)https?:.*")) {
                return Optional.empty();
            }
            return Optional.of(target.getPath().isEmpty() && target.getQuery() == null ? target.resolve("/") : target);
        } catch (URISyntaxException e) {
            return Optional.empty();
        }
    }

    static boolean isSameSite(URI start, URI link) {
        return start.resolve("/").equals(link.resolve("/"));
    }
}
