package dev.gosched.servers.spring;

import dev.gosched.servers.busy.Busy;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** A light endpoint, a CPU-bound one, and two that show what the server is doing. */
@SpringBootApplication
@RestController
public class SpringServer {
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

    @GetMapping("/busy")
    String crunch(@RequestParam long steps) {
        return Busy.crunch(steps);
    }

    @GetMapping("/busy-count")
    String busyCount() {
        return Busy.count();
    }
}
