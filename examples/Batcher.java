// A batcher: gathers rows and writes them a hundred at a time, or after 50 ms if they come slowly.
//
//   bin/gosched run examples/Batcher.java [ROWS]

import static dev.gosched.Go.*;

import dev.gosched.Chan;
import dev.gosched.Context;
import dev.gosched.ReceiveChan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

public class Batcher {
    static final int MAX_ROWS = 100;
    static final Duration MAX_DELAY = Duration.ofMillis(50);

    public static void main(String[] args) {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 1_000;

        try (var ctx = Context.onShutdown()) {
            run(() -> {
                Chan<String> rows = Chan.unbuffered();
                go(() -> {
                    for (int i = 1; i <= count; i++) {
                        rows.send("row " + i);
                        if (i % 230 == 0) sleep(MAX_DELAY.multipliedBy(2)); // a lull
                    }
                    rows.close();
                });
                batch(rows, ctx);
            });
        }
    }

    /** Ends when the rows do, or the context is done. Either way, every row that it took is written. */
    static void batch(ReceiveChan<String> rows, Context ctx) {
        var batch = new ArrayList<String>();
        var row = rows.onReceive();
        var overdue = timer(MAX_DELAY);
        while (!row.closed() && !ctx.isDone()) {
            // An empty batch cannot be overdue, so that case is off: Go's nil channel.
            switch (select(row, overdue.chan().onReceive().when(!batch.isEmpty()), ctx.onDone())) {
                case 0 -> {
                    if (row.closed()) break;
                    if (batch.isEmpty()) overdue.reset(MAX_DELAY);
                    batch.add(row.value());
                    if (batch.size() == MAX_ROWS) write(batch, "full");
                }
                case 1 -> write(batch, "overdue");
                default -> {}
            }
        }
        if (!batch.isEmpty()) write(batch, "last");
    }

    static void write(List<String> batch, String reason) {
        IO.println("wrote " + batch.size() + " rows (" + reason + ")");
        batch.clear();
    }
}
