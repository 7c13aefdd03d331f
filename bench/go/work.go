package main

// This file mirrors GoschedWork.java.

import (
	"runtime"
	"sync"
	"time"
)

func init() {
	workloads["pipeline"] = pipeline
	workloads["workerPool"] = workerPool
	workloads["trickle"] = trickle
	workloads["scatterGather"] = scatterGather
	workloads["requestReply"] = requestReply
	workloads["forkJoin"] = forkJoin
}

const scattered = 4

func pipeline(r *Run) {
	stages := width(r)
	s := newItems(r, stages, 1)
	r.start()
	last := s.source()
	for range stages {
		in, out := last, make(chan item, r.get("capacity"))
		go func() {
			s.work(in, out)
			close(out)
		}()
		last = out
	}
	s.finish(sumOfItems(last))
}

func workerPool(r *Run) {
	s := newItems(r, 1, 1)
	r.start()
	s.finish(sumOfItems(s.pool(s.source())))
}

func trickle(r *Run) {
	s := newItems(r, 1, 1)
	pause := time.Duration(r.get("pauseMicros")) * time.Microsecond
	in := make(chan item, r.get("capacity"))
	out := s.pool(in)
	r.start()
	sum := 0
	for i := range s.count {
		in <- s.item(i)
		sum += (<-out).value()
		time.Sleep(pause)
	}
	s.finish(sum)
	close(in)
	r.Metrics["CORES"] = r.cores()
}

func scatterGather(r *Run) {
	clients := width(r)
	s := newItems(r, 1, clients*scattered)
	r.start()
	s.finish(sumOverClients(clients, func(client int) (sum int) {
		for first := client * scattered; first < s.count; first += clients * scattered {
			answers := make(chan item, scattered)
			for i := range scattered {
				it := s.item(first + i)
				go func() { answers <- s.process(it) }()
			}
			for range scattered {
				sum += (<-answers).value()
			}
		}
		return sum
	}))
}

func requestReply(r *Run) {
	type request struct {
		item  item
		reply chan item
	}
	clients := width(r)
	s := newItems(r, 2, clients)
	r.start()
	requests := make(chan request, r.get("capacity"))
	for range (clients + 1) / 2 {
		go func() {
			for req := range requests {
				req.reply <- s.process(req.item)
			}
		}()
	}
	total := sumOverClients(clients, func(client int) (sum int) {
		for i := client; i < s.count; i += clients {
			reply := make(chan item, 1)
			requests <- request{s.process(s.item(i)), reply}
			sum += (<-reply).value()
		}
		return sum
	})
	close(requests)
	s.finish(total)
}

func forkJoin(r *Run) {
	s := newItems(r, 1, 1)
	r.start()
	s.finish(s.sumOfRange(0, s.count))
}

func (s *items) sumOfRange(from, to int) int {
	if to-from == 1 {
		return s.process(s.item(from)).value()
	}
	middle := (from + to) / 2
	left := make(chan int, 1)
	go func() { left <- s.sumOfRange(from, middle) }()
	right := s.sumOfRange(middle, to)
	return right + <-left
}

func (s *items) source() chan item {
	out := make(chan item, s.run.get("capacity"))
	go func() {
		for i := range s.count {
			out <- s.item(i)
		}
		close(out)
	}()
	return out
}

func (s *items) pool(in chan item) chan item {
	out := make(chan item, s.run.get("capacity"))
	var workers sync.WaitGroup
	for range width(s.run) {
		workers.Go(func() { s.work(in, out) })
	}
	go func() {
		workers.Wait()
		close(out)
	}()
	return out
}

func (s *items) work(in, out chan item) {
	for it := range in {
		out <- s.process(it)
	}
}

func sumOfItems(finished chan item) (sum int) {
	for it := range finished {
		sum += it.value()
	}
	return sum
}

func sumOverClients(clients int, client func(int) int) (total int) {
	sums := make(chan int, clients)
	for id := range clients {
		go func() { sums <- client(id) }()
	}
	for range clients {
		total += <-sums
	}
	return total
}

func width(r *Run) int { return r.get("tasksPerProc") * runtime.GOMAXPROCS(0) }
