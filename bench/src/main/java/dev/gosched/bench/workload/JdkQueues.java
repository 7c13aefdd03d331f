package dev.gosched.bench.workload;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.SynchronousQueue;

/** The JDK's blocking queues as channels. They have no select. */
public final class JdkQueues extends ThreadChannels<BlockingQueue<Object>> {
    @Override
    BlockingQueue<Object> chan(int capacity) {
        return capacity == 0 ? new SynchronousQueue<>() : new ArrayBlockingQueue<>(capacity);
    }

    @Override
    void send(BlockingQueue<Object> chan, Object value) throws InterruptedException {
        chan.put(value);
    }

    @Override
    Object receive(BlockingQueue<Object> chan) throws InterruptedException {
        return chan.take();
    }
}
