package dev.gosched.bench.workload

import java.util.concurrent.atomic.AtomicLong
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.joinAll
import kotlinx.coroutines.selects.select

/** Kotlin coroutines: three whole programs. */
class KotlinPrograms {
    private class Subscription(val topic: Int, val inbox: Channel<Message>)

    fun logs(run: Run) = main(run) {
        val count = run.n()
        val log = AccessLog()
        run.start()
        val lines = Channel<String>(AccessLog.BUFFER)
        val entries = Channel<AccessLog.Entry>(AccessLog.BUFFER)
        go {
            repeat(count) { lines.send(AccessLog.line(it)) }
            lines.close()
        }
        val parsers = List(AccessLog.PARSERS) { go { for (line in lines) entries.send(AccessLog.parse(line)) } }
        go {
            parsers.joinAll()
            entries.close()
        }
        for (entry in entries) log.add(entry)
        run.stop(count.toLong())
        log.check(run)
    }

    fun broker(run: Run) = main(run) {
        val each = run.share(Message.PUBLISHERS)
        run.start()
        val subscriptions = Channel<Subscription>()
        val published = Channel<Message>(Message.BUFFER)
        go { route(subscriptions, published) }
        val delivered = AtomicLong()
        val subscribers = List(Message.SUBSCRIBERS) { i ->
            val inbox = Channel<Message>(Message.BUFFER)
            subscriptions.send(Subscription(i % Message.TOPICS, inbox))
            go {
                var sum = 0L
                for (message in inbox) sum += message.value()
                delivered.addAndGet(sum)
            }
        }
        List(Message.PUBLISHERS) { go { repeat(each) { published.send(Message.numbered(it)) } } }.joinAll()
        published.close()
        subscribers.joinAll()
        Message.finish(run, delivered.get())
    }

    private suspend fun route(subscriptions: Channel<Subscription>, published: Channel<Message>) {
        val topics = List(Message.TOPICS) { ArrayList<Channel<Message>>() }
        while (true) {
            // Select prefers its first clause, so the busy one goes there.
            val event = select<Any?> {
                published.onReceiveCatching { it.getOrNull() }
                subscriptions.onReceive { it }
            }
            when (event) {
                is Message -> for (inbox in topics[event.topic()]) inbox.send(event)
                is Subscription -> topics[event.topic].add(event.inbox)
                else -> return topics.flatten().forEach { it.close() }
            }
        }
    }

    fun sort(run: Run) = main(run) {
        val data = MergeSort(run.n())
        run.start()
        sortRange(data, 0, run.n())
        run.stop(run.n().toLong())
        data.check(run)
    }

    private suspend fun sortRange(data: MergeSort, from: Int, to: Int) {
        if (to - from <= MergeSort.GRAIN) return data.sort(from, to)
        val middle = (from + to) ushr 1
        val left = go { sortRange(data, from, middle) }
        sortRange(data, middle, to)
        left.join()
        data.merge(from, middle, to)
    }
}
