package dev.gosched.bench.workload;

import static dev.gosched.bench.workload.Payload.sumOfElements;
import static dev.gosched.bench.workload.Scheduler.JDK;

import com.softwaremill.jox.Channel;
import com.softwaremill.jox.Select;
import com.softwaremill.jox.SelectClause;
import java.time.Duration;
import java.util.Arrays;

/** Jox's channels and select. For all else a Jox program uses the JDK. */
public final class JoxChannels extends ThreadChannels<Channel<Object>> {
    @Override
    Channel<Object> chan(int capacity) {
        return capacity == 0 ? Channel.newRendezvousChannel() : Channel.newBufferedChannel(capacity);
    }

    @Override
    void send(Channel<Object> chan, Object value) throws InterruptedException {
        chan.send(value);
    }

    @Override
    Object receive(Channel<Object> chan) throws InterruptedException {
        return chan.receive();
    }

    public void selecting(Run run) throws Exception {
        int channels = run.get("channels");
        int each = run.share(channels);
        JDK.main(run, () -> {
            run.start();
            var clauses = new SelectClause<?>[channels];
            Arrays.setAll(clauses, _ -> producer(each).receiveClause());
            long sum = 0;
            for (int i = 0; i < channels * each; i++) {
                sum += (Integer) Select.<Object>select(clauses);
            }
            run.stop((long) channels * each);
            run.check(channels * sumOfElements(each), sum);
        });
    }

    public void selectWithTimeout(Run run) throws Exception {
        int count = run.n();
        Duration timeout = Duration.ofSeconds(10);
        JDK.main(run, () -> {
            run.start();
            SelectClause<Object> next = producer(count).receiveClause();
            long sum = 0;
            for (int i = 0; i < count; i++) {
                sum += (Integer) Select.selectWithin(timeout, next);
            }
            run.stop(count);
            run.check(sumOfElements(count), sum);
        });
    }

    private Channel<Object> producer(int count) {
        Channel<Object> chan = chan(0);
        JDK.start(() -> produce(chan, count));
        return chan;
    }
}
