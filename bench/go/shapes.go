package main

// This file mirrors GoschedShapes.java.

import (
	"math/big"
	"sync"
	"sync/atomic"
)

func init() {
	workloads["sieve"] = sieve
	workloads["fanIn"] = fanIn
	workloads["broadcast"] = broadcast
	workloads["limiter"] = limiter
}

const (
	fanInLeaves    = 16
	listenerCount  = 8
	listenerBuffer = 4
	permitCount    = 16
)

func sieve(r *Run) {
	limit, expected := r.n(), 0
	for i := range limit {
		expected += oneIf(big.NewInt(int64(i)).ProbablyPrime(0))
	}
	r.start()
	numbers := make(chan int)
	go countInto(2, limit, 1, numbers)
	var primes atomic.Int64
	var filters sync.WaitGroup
	filters.Go(func() { filter(numbers, &primes, &filters) })
	filters.Wait()
	r.stop(limit)
	r.check(expected, int(primes.Load()))
}

func filter(in chan int, primes *atomic.Int64, filters *sync.WaitGroup) {
	out := make(chan int)
	prime := 0
	for number := range in {
		if prime == 0 {
			prime = number
			primes.Add(1)
			filters.Go(func() { filter(out, primes, filters) })
		} else if number%prime != 0 {
			out <- number
		}
	}
	close(out)
}

func fanIn(r *Run) {
	size := r.n()
	r.start()
	sum := sumOfNumbers(merged(0, fanInLeaves, size))
	r.stop(size)
	r.check(size*(size-1)/2, sum)
}

func merged(firstLeaf, leaves, size int) chan int {
	out := make(chan int)
	if leaves == 1 {
		go countInto(firstLeaf, size, fanInLeaves, out)
		return out
	}
	left, right := merged(firstLeaf, leaves/2, size), merged(firstLeaf+leaves/2, leaves/2, size)
	go func() {
		for {
			var number int
			var open bool
			select {
			case number, open = <-left:
			case number, open = <-right:
			}
			if !open {
				break
			}
			out <- number
		}
		for number := range left {
			out <- number
		}
		for number := range right {
			out <- number
		}
		close(out)
	}()
	return out
}

func broadcast(r *Run) {
	size := r.share(listenerCount)
	r.start()
	var inboxes []chan int
	var total atomic.Int64
	var listeners sync.WaitGroup
	for range listenerCount {
		inbox := make(chan int, listenerBuffer)
		inboxes = append(inboxes, inbox)
		listeners.Go(func() { total.Add(int64(sumOfNumbers(inbox))) })
	}
	for i := range size {
		for _, inbox := range inboxes {
			inbox <- i
		}
	}
	for _, inbox := range inboxes {
		close(inbox)
	}
	listeners.Wait()
	r.stop(size * listenerCount)
	r.check(listenerCount*(size*(size-1)/2), int(total.Load()))
}

func limiter(r *Run) {
	size := r.n()
	r.start()
	permits := make(chan struct{}, permitCount)
	var ran atomic.Int64
	for range size {
		permits <- struct{}{}
		go func() {
			ran.Add(1)
			<-permits
		}()
	}
	for range permitCount {
		permits <- struct{}{}
	}
	r.stop(size)
	r.check(size, int(ran.Load()))
}

func countInto(from, to, step int, out chan int) {
	for i := from; i < to; i += step {
		out <- i
	}
	close(out)
}

func sumOfNumbers(numbers chan int) (sum int) {
	for number := range numbers {
		sum += number
	}
	return sum
}
