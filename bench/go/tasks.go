package main

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

func init() {
	workloads["spawn"] = spawn
	workloads["yielding"] = yielding
	workloads["mutex"] = mutex
	workloads["sleeping"] = sleeping
	workloads["fanOut"] = fanOut
	workloads["parked"] = parked
	workloads["blockOnce"] = blockOnce
	workloads["timers"] = timers
}

func spawn(r *Run) {
	ran := make([]bool, r.n())
	r.start()
	var done sync.WaitGroup
	done.Add(len(ran))
	for id := range ran {
		mark := &ran[id] // Halves the closure.
		go func() {
			*mark = true
			done.Done()
		}()
	}
	done.Wait()
	r.stop(len(ran))
	count := 0
	for _, mark := range ran {
		count += oneIf(mark)
	}
	r.check(len(ran), count)
}

func yielding(r *Run) {
	tasks := r.get("tasks")
	each := r.share(tasks)
	r.check(tasks*each, timeTasks(r, tasks, each, func(int) (count int) {
		for ; count < each; count++ {
			runtime.Gosched()
		}
		return count
	}))
}

func mutex(r *Run) {
	tasks := r.get("tasks")
	each := r.share(tasks)
	var mu sync.Mutex
	counter := 0
	timeTasks(r, tasks, each, func(int) int {
		for range each {
			mu.Lock()
			counter++
			mu.Unlock()
		}
		return 0
	})
	r.check(tasks*each, counter)
}

func sleeping(r *Run) {
	sleeps := r.get("sleeps")
	r.check(r.n(), timeTasks(r, r.n(), sleeps, func(int) int {
		start := time.Now()
		for range sleeps {
			time.Sleep(time.Millisecond)
		}
		return oneIf(time.Since(start) >= time.Duration(sleeps)*time.Millisecond)
	}))
}

func fanOut(r *Run) {
	seed := r.n()
	r.check(r.n()*crunch(seed), timeTasks(r, r.n(), 1, func(int) int { return crunch(seed) }))
}

func parked(r *Run) {
	empty := emptyMemory()
	var released atomic.Int64
	r.start()
	parkThenRelease(r.n(), &released, func() {
		r.stop(r.n())
		r.check(0, int(released.Load()))
		r.Metrics["RETAINED"] = (liveMemory() - empty) / float64(r.n())
	})
	r.check(r.n(), int(released.Load()))
}

func blockOnce(r *Run) {
	tasks := r.get("tasks")
	batches := r.share(tasks)
	var released atomic.Int64
	r.start()
	for range batches {
		parkThenRelease(tasks, &released, func() {})
	}
	r.stop(tasks * batches)
	r.check(tasks*batches, int(released.Load()))
}

func timers(r *Run) {
	timers := make([]*time.Timer, r.n())
	for i := range timers {
		timers[i] = time.AfterFunc(farOff(i), func() {})
	}
	tasks := r.get("tasks")
	each := len(timers) / tasks
	r.check(tasks*each, timeTasks(r, tasks, each, func(task int) (pending int) {
		for i := range each {
			pending += oneIf(timers[task*each+scatter(i, each)].Reset(farOff(i)))
		}
		return pending
	}))
	stopped := 0
	for _, timer := range timers {
		stopped += oneIf(timer.Stop())
	}
	r.check(len(timers), stopped)
}

// timeTasks times goroutines that each do the same number of operations, and sums their results.
func timeTasks(r *Run, tasks, operationsEach int, task func(id int) int) int {
	results := make([]int, tasks)
	r.start()
	var done sync.WaitGroup
	done.Add(tasks)
	for id := range tasks {
		go func() {
			results[id] = task(id)
			done.Done()
		}()
	}
	done.Wait()
	r.stop(tasks * operationsEach)
	return sum(results)
}

func parkThenRelease(tasks int, released *atomic.Int64, whileParked func()) {
	gate := make(chan struct{})
	var waiting, done sync.WaitGroup
	waiting.Add(tasks)
	done.Add(tasks)
	body := func() {
		waiting.Done()
		<-gate
		released.Add(1)
		done.Done()
	}
	for range tasks {
		go body()
	}
	waiting.Wait()
	whileParked()
	close(gate)
	done.Wait()
}
