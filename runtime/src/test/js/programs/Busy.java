// Makes more events than a trace holds: a ring of goroutines, and a short-lived one for every few hops. Two others get
// stuck before the first event that is kept, and the program exits while they wait.

import dev.gosched.Chan;
import dev.gosched.Go;

void main() {
    Go.run(() -> {
        Chan<Integer> never = Chan.unbuffered();
        var latch = new CountDownLatch(1);
        Go.go(() -> {
            Thread.currentThread().setName("stuck on a channel");
            never.receive();
        });
        Go.go(() -> {
            Thread.currentThread().setName("stuck on a latch");
            latch.await();
        });
        while (dev.gosched.diag.Diagnostics.dump().stream().filter(g -> !g.waitReason().isEmpty()).count() < 2) {
            Go.sleep(Duration.ofMillis(1));
        }

        Chan<Integer> first = Chan.buffered(16);
        Chan<Integer> last = first;
        for (int i = 0; i < 50; i++) {
            Chan<Integer> in = last;
            Chan<Integer> out = last = Chan.unbuffered();
            Go.go(() -> in.forEach(out::send));
        }
        for (int lap = 0; lap < 6_000; lap++) {
            first.send(lap);
            for (int i = 0; i < 20; i++) Go.go(() -> {});
            if (lap >= 8) last.receive();
        }
        System.exit(0);
    });
}
