package main

import (
	"sync"
	"sync/atomic"
	"time"
)

func init() {
	workloads["skynet"] = skynet
	workloads["pingpong"] = pingpong
	workloads["deep"] = deep
	workloads["stream"] = stream
	workloads["ring"] = ring
	workloads["selecting"] = selecting
	workloads["selectWithTimeout"] = selectWithTimeout
}

func skynet(r *Run) {
	leaves, capacity := leavesWithin(r.n()), r.get("capacity")
	r.start()
	root := make(chan int, capacity)
	go skynetNode(root, 0, leaves, capacity)
	sum := <-root
	r.stop(nodes(leaves))
	r.check(sumBelow(leaves), sum)
}

func skynetNode(parent chan<- int, first, leaves, capacity int) {
	if leaves == 1 {
		parent <- first
		return
	}
	children := make(chan int, capacity)
	each := leaves / branches
	for i := range branches {
		go skynetNode(children, first+i*each, each, capacity)
	}
	parent <- consume(children, branches)
}

func pingpong(r *Run) {
	rounds := r.share(2)
	ping, pong := make(chan int), make(chan int)
	r.start()
	go func() {
		for range rounds {
			pong <- <-ping
		}
	}()
	sum := 0
	for i := range rounds {
		ping <- element(i)
		sum += <-pong
	}
	r.stop(2 * rounds)
	r.check(sumOfElements(rounds), sum)
}

func deep(r *Run) {
	rounds, depth := r.share(2), r.get("depth")
	ping, pong := make(chan int), make(chan int)
	r.start()
	go func() {
		for range rounds {
			pong <- receiveBelow(depth, ping) - depth
		}
	}()
	sum := 0
	for i := range rounds {
		ping <- element(i)
		sum += receiveBelow(depth, pong) - depth
	}
	r.stop(2 * rounds)
	r.check(sumOfElements(rounds), sum)
}

func receiveBelow(depth int, c <-chan int) int {
	if depth == 0 {
		return <-c
	}
	return receiveBelow(depth-1, c) + 1
}

func stream(r *Run) {
	pairs := r.get("pairs")
	each := r.share(pairs)
	c := make(chan int, r.get("capacity"))
	var total atomic.Int64
	r.start()
	var done sync.WaitGroup
	for range pairs {
		done.Go(func() { total.Add(int64(consume(c, each))) })
	}
	for range pairs - 1 {
		go produce(c, each)
	}
	produce(c, each)
	done.Wait()
	r.stop(pairs * each)
	r.check(pairs*sumOfElements(each), int(total.Load()))
}

func ring(r *Run) {
	tasks := r.get("tasks")
	laps := r.share(tasks)
	r.start()
	first := make(chan int)
	last := first
	for range tasks - 1 {
		in, out := last, make(chan int)
		go func() {
			for range laps {
				out <- element(<-in + 1)
			}
		}()
		last = out
	}
	sum := 0
	for range laps {
		first <- 1
		sum += <-last
	}
	r.stop(tasks * laps)
	r.check(laps*element(tasks), sum)
}

func selecting(r *Run) {
	channels := r.get("channels")
	each := r.share(channels)
	receiveAny := selects[channels]
	r.start()
	chans := make([]chan int, channels)
	for i := range chans {
		chans[i] = producer(each)
	}
	sum := 0
	for range channels * each {
		sum += receiveAny(chans)
	}
	r.stop(channels * each)
	r.check(channels*sumOfElements(each), sum)
}

func selectWithTimeout(r *Run) {
	count := r.n()
	r.start()
	next := producer(count)
	sum := 0
	for range count {
		select {
		case value := <-next:
			sum += value
		case <-time.After(10 * time.Second):
		}
	}
	r.stop(count)
	r.check(sumOfElements(count), sum)
}

func producer(count int) chan int {
	c := make(chan int)
	go produce(c, count)
	return c
}

func produce(c chan<- int, count int) {
	for i := range count {
		c <- element(i)
	}
}

func consume(c <-chan int, count int) (sum int) {
	for range count {
		sum += <-c
	}
	return sum
}
