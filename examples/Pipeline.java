// A pipeline with back-pressure: produce log lines, parse them, and store them in batches.
// A batch leaves when it is full or when its first element has waited long enough.
//
//   bin/gosched run examples/Pipeline.java [LINES]

import static dev.gosched.Go.*;

import dev.gosched.Chan;
import dev.gosched.ReceiveChan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;

public class Pipeline {
    static final int BUFFER = 128;

    record Request(String path, int status) {
        static Request parse(String line) {
            String[] fields = line.split(" ", 3);
            return new Request(fields[1], Integer.parseInt(fields[2]));
        }
    }

    public static void main(String[] args) {
        int lines = args.length > 0 ? Integer.parseInt(args[0]) : 100_000;

        run(() -> {
            var requests = map(sampleLog(lines), Request::parse);
            var batches = batch(requests, 500, Duration.ofMillis(50));

            // A real sink would make one INSERT or one HTTP call per batch.
            var byStatus = new TreeMap<Integer, Integer>();
            for (List<Request> batch : batches) {
                batch.forEach(request -> byStatus.merge(request.status(), 1, Integer::sum));
            }
            byStatus.forEach((status, count) -> IO.println(status + ": " + count + " requests"));
        });
    }

    static ReceiveChan<String> sampleLog(int lines) {
        Chan<String> out = Chan.buffered(BUFFER);
        go(() -> {
            for (int i = 0; i < lines; i++) {
                out.send("GET /items/" + i + (i % 10 == 0 ? " 404" : " 200"));
            }
            out.close();
        });
        return out;
    }

    static <T, R> ReceiveChan<R> map(ReceiveChan<T> in, Function<T, R> function) {
        Chan<R> out = Chan.buffered(BUFFER);
        go(() -> {
            for (T element : in) {
                out.send(function.apply(element));
            }
            out.close();
        });
        return out;
    }

    static <T> ReceiveChan<List<T>> batch(ReceiveChan<T> in, int size, Duration maxWait) {
        Chan<List<T>> out = Chan.unbuffered();
        go(() -> {
            var next = in.onReceive();
            for (T first : in) {
                var batch = new ArrayList<T>();
                batch.add(first);
                var timeout = after(maxWait).onReceive();
                while (batch.size() < size && select(next, timeout) == 0 && !next.closed()) {
                    batch.add(next.value());
                }
                out.send(batch);
            }
            out.close();
        });
        return out;
    }
}
