package dev.gosched.bench.workload

import dev.gosched.bench.workload.Payload.BRANCHES
import dev.gosched.bench.workload.Payload.element
import dev.gosched.bench.workload.Payload.sumOfElements
import java.util.concurrent.atomic.AtomicLong
import kotlinx.coroutines.ExperimentalCoroutinesApi
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.selects.onTimeout
import kotlinx.coroutines.selects.select

/** Kotlin coroutines: channels and select. */
class KotlinChannels {
    fun skynet(run: Run) = main(run) {
        val leaves = Payload.leaves(run.n())
        val capacity = run.get("capacity")
        run.start()
        val root = Channel<Long>(capacity)
        go { skynetNode(root, 0, leaves, capacity) }
        val sum = root.receive()
        run.stop(Payload.nodes(leaves).toLong())
        run.check(Payload.sumBelow(leaves.toLong()), sum)
    }

    private suspend fun skynetNode(parent: Channel<Long>, first: Long, leaves: Int, capacity: Int) {
        if (leaves == 1) return parent.send(first)
        val children = Channel<Long>(capacity)
        val each = leaves / BRANCHES
        repeat(BRANCHES) { i -> go { skynetNode(children, first + i * each, each, capacity) } }
        var sum = 0L
        repeat(BRANCHES) { sum += children.receive() }
        parent.send(sum)
    }

    fun pingpong(run: Run) = main(run) {
        val rounds = run.share(2)
        val ping = Channel<Int>()
        val pong = Channel<Int>()
        run.start()
        go { repeat(rounds) { pong.send(ping.receive()) } }
        var sum = 0L
        repeat(rounds) { i ->
            ping.send(element(i))
            sum += pong.receive()
        }
        run.stop(2L * rounds)
        run.check(sumOfElements(rounds), sum)
    }

    fun deep(run: Run) = main(run) {
        val rounds = run.share(2)
        val depth = run.get("depth")
        val ping = Channel<Int>()
        val pong = Channel<Int>()
        run.start()
        go { repeat(rounds) { pong.send(receiveBelow(depth, ping) - depth) } }
        var sum = 0L
        repeat(rounds) { i ->
            ping.send(element(i))
            sum += receiveBelow(depth, pong) - depth
        }
        run.stop(2L * rounds)
        run.check(sumOfElements(rounds), sum)
    }

    private suspend fun receiveBelow(depth: Int, chan: Channel<Int>): Int =
        if (depth == 0) chan.receive() else receiveBelow(depth - 1, chan) + 1

    fun stream(run: Run) = main(run) {
        val pairs = run.get("pairs")
        val each = run.share(pairs)
        val chan = Channel<Int>(run.get("capacity"))
        val total = AtomicLong()
        run.start()
        val done = Latch(pairs)
        repeat(pairs) {
            go {
                var sum = 0L
                repeat(each) { sum += chan.receive() }
                total.addAndGet(sum)
                done.countDown()
            }
        }
        repeat(pairs - 1) { go { produce(chan, each) } }
        produce(chan, each)
        done.await()
        run.stop(pairs.toLong() * each)
        run.check(pairs * sumOfElements(each), total.get())
    }

    fun ring(run: Run) = main(run) {
        val tasks = run.get("tasks")
        val laps = run.share(tasks)
        run.start()
        val links = List(tasks) { Channel<Int>() }
        for ((from, to) in links.zipWithNext()) go {
            repeat(laps) { to.send(element(from.receive() + 1)) }
        }
        var sum = 0L
        repeat(laps) {
            links.first().send(1)
            sum += links.last().receive()
        }
        run.stop(tasks.toLong() * laps)
        run.check(laps.toLong() * element(tasks), sum)
    }

    fun selecting(run: Run) = main(run) {
        val channels = run.get("channels")
        val each = run.share(channels)
        run.start()
        val clauses = Array(channels) { producer(each).onReceive }
        val identity: suspend (Int) -> Int = { it }
        var sum = 0L
        repeat(channels * each) { sum += select<Int> { for (clause in clauses) clause(identity) } }
        run.stop(channels.toLong() * each)
        run.check(channels * sumOfElements(each), sum)
    }

    @OptIn(ExperimentalCoroutinesApi::class)
    fun selectWithTimeout(run: Run) = main(run) {
        val count = run.n()
        run.start()
        val next = producer(count).onReceive
        var sum = 0L
        repeat(count) {
            sum += select<Int> {
                next { it }
                onTimeout(10_000) { 0 }
            }
        }
        run.stop(count.toLong())
        run.check(sumOfElements(count), sum)
    }

    private fun producer(count: Int) = Channel<Int>().also { chan -> go { produce(chan, count) } }

    private suspend fun produce(chan: Channel<Int>, count: Int) = repeat(count) { chan.send(element(it)) }
}
