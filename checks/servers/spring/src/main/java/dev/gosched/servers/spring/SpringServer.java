package dev.gosched.servers.spring;

import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** A light endpoint, a CPU-bound one, and two that show what the server is doing. */
@SpringBootApplication
@RestController
public class SpringServer {
    private final AtomicInteger busy = new AtomicInteger();

    public static void main(String[] args) {
        var environment = SpringApplication.run(SpringServer.class, args).getEnvironment();
        System.out.println("listening on " + environment.getProperty("local.server.port"));
    }

    @GetMapping("/hello")
    String hello() {
        return "hello";
    }

    @GetMapping("/thread")
    String thread() {
        return Thread.currentThread().toString();
    }

    /** Uses the CPU, with no call that could yield. */
    @GetMapping("/busy")
    String crunch(@RequestParam long steps) {
        busy.incrementAndGet();
        long x = steps;
        for (long i = 0; i < steps; i++) {
            x = (x ^ (x >>> 29)) * 0x9E3779B97F4A7C15L + i;
        }
        busy.decrementAndGet();
        return Long.toString(x);
    }

    @GetMapping("/busy-count")
    String busyCount() {
        return busy.toString();
    }
}
