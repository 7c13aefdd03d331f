// Makes more events than a trace holds: a ring of goroutines, and a short-lived one for every few hops.

import dev.gosched.Chan;
import dev.gosched.Go;

void main() {
    Go.run(() -> {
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
    });
}
