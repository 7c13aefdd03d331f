package main

// This file mirrors LongJobs.java and Holders.java. Go's heap has no bound, so its jobs hold no memory.

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

func init() {
	workloads["burst"] = burst
	workloads["mixedTail"] = mixedTail
	workloads["lockHolder"] = lockHolder
	workloads["slowInitializer"] = slowInitializer
}

const (
	lightMicros = 50
	lightWait   = 100 * time.Microsecond
	tailClients = 32
	heavyOneIn  = 100
	jobMicros   = 50_000
)

func burst(r *Run) {
	var completions, light delays
	var ended, total atomic.Int64
	l := newLoad(r)
	for range r.n() {
		l.Go(func() {
			compute(r.steps(1000 * r.get("jobMillis")))
			took := l.elapsed()
			completions.add(took)
			total.Add(int64(took))
			ended.Add(1)
		})
	}
	l.requestUntil(func() bool { return int(ended.Load()) == r.n() }, r.steps(lightMicros), &light)
	l.finish()

	r.check(r.n(), len(completions.all))
	r.Metrics["TOTAL"] = millis(slices.Max(completions.all))
	r.Metrics["MEAN_COMPLETION"] = millis(time.Duration(total.Load())) / float64(r.n())
	r.Latencies = light.all
}

func mixedTail(r *Run) {
	var light, heavy delays
	var sent atomic.Int64
	l := newLoad(r)
	over := after(r.window())
	for range tailClients {
		l.Go(func() {
			for more := true; more; more = !over() {
				isHeavy := isHeavyRequest(sent.Add(1) - 1)
				start := time.Now()
				var answered sync.WaitGroup
				answered.Go(func() { serveRequest(r, isHeavy) })
				answered.Wait()
				if isHeavy {
					heavy.add(time.Since(start))
				} else {
					light.add(time.Since(start))
				}
			}
		})
	}
	l.Wait()
	r.Metrics["COMPLETED"] = float64(sent.Load()) / l.elapsed().Seconds()
	l.finish()

	r.check(int(sent.Load()), len(light.all)+len(heavy.all))
	r.Latencies = light.all
	r.Metrics["HEAVY_P50"] = heavy.medianMillis()
}

// isHeavyRequest picks the same requests as LongJobs.isHeavy.
func isHeavyRequest(request int64) bool {
	const goldenRatio = 0x9E3779B97F4A7C15
	mixed := uint64(request+1) * goldenRatio
	mixed = (mixed ^ mixed>>32) * goldenRatio
	return (mixed>>33)%heavyOneIn == 0
}

func serveRequest(r *Run, isHeavy bool) {
	if isHeavy {
		compute(r.steps(1000 * r.get("jobMillis")))
		return
	}
	compute(r.steps(lightMicros))
	time.Sleep(lightWait)
	compute(r.steps(lightMicros))
}

func lockHolder(r *Run) {
	var lock sync.Mutex
	var heldAt time.Time
	sections := 0
	held := make(chan struct{})
	l := newLoad(r)
	l.Go(func() {
		lock.Lock()
		defer lock.Unlock()
		heldAt = time.Now()
		close(held)
		compute(r.steps(1000 * r.get("millis")))
		sections++
	})
	<-held
	for range r.n() {
		l.Go(func() {
			if !l.stopped.Load() {
				compute(r.steps(jobMicros))
			}
		})
	}
	lock.Lock()
	r.Metrics["LOCK_WAIT"] = millis(time.Since(heldAt))
	r.check(1, sections)
	l.finish()
}

// slowInitializer uses sync.OnceValue, Go's way to initialise on first use.
func slowInitializer(r *Run) {
	one := sync.OnceValue(func() int64 {
		compute(r.steps(1000 * r.get("millis")))
		return 1
	})
	var served atomic.Int64
	l := newLoad(r)
	for range r.n() {
		l.Go(func() { served.Add(one()) })
	}
	l.Wait()
	r.Metrics["TOTAL"] = millis(l.elapsed())
	l.finish()
	r.check(r.n(), int(served.Load()))
}
