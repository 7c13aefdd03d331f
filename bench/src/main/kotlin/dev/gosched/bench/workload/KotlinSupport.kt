package dev.gosched.bench.workload

import java.util.concurrent.atomic.AtomicInteger
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.DelicateCoroutinesApi
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.GlobalScope
import kotlinx.coroutines.Job
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking

/** Runs a workload's main coroutine where its case asks: on Dispatchers.Default, or on the caller. */
internal fun main(run: Run, body: suspend CoroutineScope.() -> Unit) =
    if (run.onPlatformThread()) runBlocking(block = body) else runBlocking(Dispatchers.Default, body)

/** Starts a coroutine on Dispatchers.Default with no parent job, which is the cheapest way. */
@OptIn(DelicateCoroutinesApi::class)
internal fun go(body: suspend CoroutineScope.() -> Unit): Job = GlobalScope.launch(block = body)

/** A WaitGroup, which coroutines lack. */
internal class Latch(count: Int) {
    private val remaining = AtomicInteger(count)
    private val opened = CompletableDeferred<Unit>()

    fun countDown() {
        if (remaining.decrementAndGet() == 0) opened.complete(Unit)
    }

    suspend fun await() = opened.await()
}
