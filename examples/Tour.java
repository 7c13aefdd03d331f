// Three short scenes that show the scheduler at work. Trace one, or all three, and open the page:
//
//   bin/gosched run --procs 2 --trace tour.html examples/Tour.java [stealing] [hand-off] [preemption]

import static dev.gosched.Go.*;

import dev.gosched.Body;
import dev.gosched.Chan;
import dev.gosched.sync.WaitGroup;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

public class Tour {
    public static void main(String[] args) throws IOException {
        var scenes = args.length > 0 ? List.of(args) : List.of("stealing", "hand-off", "preemption");
        var cats = new ArrayList<Process>();
        while (scenes.contains("hand-off") && cats.size() < maxProcs()) {
            cats.add(new ProcessBuilder("cat").start());
        }
        run(() -> {
            Thread.currentThread().setName("main");
            for (String scene : scenes) {
                var group = new WaitGroup();
                switch (scene) {
                    case "stealing" -> stealing(group);
                    case "hand-off" -> handOff(group, cats);
                    case "preemption" -> preemption(group);
                    default -> throw new IllegalArgumentException("no scene is named " + scene);
                }
                group.await();
                IO.println(scene + ": done");
            }
        });
    }

    /** Every job starts on one P, and the other Ps help themselves. */
    static void stealing(WaitGroup group) {
        for (int i = 0; i < 12; i++) {
            int millis = 2 + i % 3 * 2;
            start(group, "job", () -> compute(millis));
        }
    }

    /** One reader for each P blocks its thread on a pipe, and the goroutines that will free them still get to run. */
    static void handOff(WaitGroup group, List<Process> cats) {
        for (Process cat : cats) {
            start(group, "reader", () -> {
                compute(3);
                cat.getInputStream().readAllBytes();
            });
        }
        Chan<Integer> items = Chan.unbuffered();
        start(group, "producer", () -> {
            for (int i = 0; i < 6; i++) {
                compute(3);
                items.send(i);
            }
            items.close();
        });
        start(group, "consumer", () -> {
            items.forEach(_ -> compute(2));
            for (Process cat : cats) {
                cat.getOutputStream().close();
            }
        });
    }

    /** There are more hogs than Ps, none of them ever yields, and a sleeper still gets to run. */
    static void preemption(WaitGroup group) {
        for (int i = 0; i <= maxProcs(); i++) {
            start(group, "hog", () -> compute(90));
        }
        start(group, "sleeper", () -> {
            for (int i = 0; i < 4; i++) {
                sleep(Duration.ofMillis(15));
                compute(1);
            }
        });
    }

    /** A trace shows the name of a goroutine's thread, if it has one. */
    static void start(WaitGroup group, String name, Body body) {
        group.go(() -> {
            Thread.currentThread().setName(name);
            body.run();
        });
    }

    static void compute(int millis) {
        long end = System.nanoTime() + millis * 1_000_000L;
        while (System.nanoTime() - end < 0) {
            Thread.onSpinWait();
        }
    }
}
