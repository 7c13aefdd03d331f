package dev.gosched.bench.workload

import java.util.concurrent.atomic.AtomicLong
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.delay
import kotlinx.coroutines.sync.Mutex
import kotlinx.coroutines.sync.withLock
import kotlinx.coroutines.yield

/** Kotlin coroutines: starting, parking, yielding and locking. */
class KotlinTasks {
    fun spawn(run: Run) = main(run) {
        val ran = BooleanArray(run.n())
        run.start()
        val done = Latch(ran.size)
        for (id in ran.indices) go {
            ran[id] = true
            done.countDown()
        }
        done.await()
        run.stop(ran.size.toLong())
        run.check(ran.size.toLong(), Payload.count(ran).toLong())
    }

    fun yielding(run: Run) = main(run) {
        val tasks = run.get("tasks")
        val each = run.share(tasks)
        val yields = timeTasks(run, tasks, each) {
            var count = 0L
            while (count < each) {
                yield()
                count++
            }
            count
        }
        run.check(tasks.toLong() * each, yields)
    }

    fun mutex(run: Run) = main(run) {
        val tasks = run.get("tasks")
        val each = run.share(tasks)
        val mutex = Mutex()
        var counter = 0L
        timeTasks(run, tasks, each) {
            repeat(each) { mutex.withLock { counter++ } }
            0
        }
        run.check(tasks.toLong() * each, counter)
    }

    fun sleeping(run: Run) = main(run) {
        val sleeps = run.get("sleeps")
        val sleptEnough = timeTasks(run, run.n(), sleeps) {
            val start = System.nanoTime()
            repeat(sleeps) { delay(1) }
            if (System.nanoTime() - start >= sleeps * 1_000_000L) 1 else 0
        }
        run.check(run.n().toLong(), sleptEnough)
    }

    fun parked(run: Run) {
        Payload.noteEmptyHeap()
        main(run) {
            val released = AtomicLong()
            run.start()
            parkThenRelease(run.n(), released) {
                run.stop(run.n().toLong())
                run.check(0, released.get())
                Payload.reportRetained(run)
            }
            run.check(run.n().toLong(), released.get())
        }
    }

    fun blockOnce(run: Run) = main(run) {
        val tasks = run.get("tasks")
        val batches = run.share(tasks)
        val released = AtomicLong()
        run.start()
        repeat(batches) { parkThenRelease(tasks, released) {} }
        run.stop(tasks.toLong() * batches)
        run.check(tasks.toLong() * batches, released.get())
    }

    /** Times coroutines that each do the same number of operations, and sums their results. */
    private suspend inline fun timeTasks(
        run: Run,
        tasks: Int,
        operationsEach: Int,
        crossinline task: suspend () -> Long,
    ): Long {
        val results = LongArray(tasks)
        run.start()
        val done = Latch(tasks)
        for (id in results.indices) go {
            results[id] = task()
            done.countDown()
        }
        done.await()
        run.stop(tasks.toLong() * operationsEach)
        return results.sum()
    }

    private suspend fun parkThenRelease(tasks: Int, released: AtomicLong, whileParked: () -> Unit) {
        val gate = Channel<Unit>()
        val waiting = Latch(tasks)
        val done = Latch(tasks)
        val body: suspend CoroutineScope.() -> Unit = {
            waiting.countDown()
            gate.receiveCatching()
            released.incrementAndGet()
            done.countDown()
        }
        repeat(tasks) { go(body) }
        waiting.await()
        whileParked()
        gate.close()
        done.await()
    }
}
