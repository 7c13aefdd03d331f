// The concurrent prime sieve: a chain of goroutines, each removing the multiples of one prime.
//
//   bin/gosched run examples/Sieve.java [COUNT]

import static dev.gosched.Go.*;

import dev.gosched.Chan;
import dev.gosched.ReceiveChan;

public class Sieve {
    public static void main(String[] args) {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 25;

        // When this body returns, run ends the generator and the filters, which would otherwise wait for ever.
        run(() -> {
            ReceiveChan<Integer> candidates = countFrom(2);
            for (int i = 0; i < count; i++) {
                int prime = candidates.receive();
                IO.println(prime);
                candidates = withoutMultiplesOf(prime, candidates);
            }
        });
    }

    static ReceiveChan<Integer> countFrom(int first) {
        Chan<Integer> out = Chan.unbuffered();
        go(() -> {
            for (int n = first; ; n++) {
                out.send(n);
            }
        });
        return out;
    }

    static ReceiveChan<Integer> withoutMultiplesOf(int prime, ReceiveChan<Integer> in) {
        Chan<Integer> out = Chan.unbuffered();
        go(() -> {
            for (int n : in) {
                if (n % prime != 0) {
                    out.send(n);
                }
            }
        });
        return out;
    }
}
