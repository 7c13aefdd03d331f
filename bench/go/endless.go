package main

// This file mirrors EndlessHogs.java.

import (
	"crypto/sha256"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

func init() {
	workloads["endlessHogs"] = endlessHogs
}

const (
	longestWarmUp = 15 * time.Second
	roundMicros   = 100
	hasherOneIn   = 25
)

type hogKind struct {
	round func()
	nanos int64
}

func endlessHogs(r *Run) {
	steps := r.steps(roundMicros)
	computing := timedKind(r, func() { compute(steps) })
	hashing := computing
	if r.has("hashedMegabytes") {
		data := make([]byte, r.get("hashedMegabytes")<<20)
		hashing = timedKind(r, func() { sha256.Sum256(data) })
	}
	var recording atomic.Bool
	var running, ended, usefulNanos atomic.Int64
	var starts delays
	l := newLoad(r)
	l.Go(func() {
		for more := true; more; more = !l.stopped.Load() {
			due := time.Now().Add(nap)
			time.Sleep(nap)
			if recording.Load() {
				r.Latencies = append(r.Latencies, time.Since(due))
			}
		}
	})
	for i := range r.n() {
		kind := computing
		if i%hasherOneIn == 0 {
			kind = hashing
		}
		l.Go(func() {
			running.Add(1)
			usefulNanos.Add(kind.nanos * repeatRound(kind.round, l.stopped.Load))
			ended.Add(1)
		})
	}
	late := after(longestWarmUp)
	waitUntil(func() bool { return int(running.Load()) == r.n() || late() })
	r.Metrics["WARM_UP"] = millis(l.elapsed())
	recording.Store(true)
	l.requestUntil(after(r.window()), 0, &starts)
	r.Metrics["STARTED"] = 100 * float64(running.Load()) / float64(r.n())
	l.finish()

	r.Metrics["THROUGHPUT"] = 100 * float64(usefulNanos.Load()) / float64(l.elapsed()) / float64(runtime.GOMAXPROCS(0))
	r.check(r.n(), int(ended.Load()))
	r.Metrics["START_DELAY"] = starts.medianMillis()
}

func timedKind(r *Run, round func()) hogKind {
	procs := runtime.GOMAXPROCS(0)
	fastest := int64(math.MaxInt64)
	for range 3 {
		var nanos atomic.Int64
		var ended sync.WaitGroup
		over := after(r.window() / 15)
		for range procs {
			ended.Go(func() {
				start := time.Now()
				round()
				rounds := 1 + repeatRound(round, over)
				nanos.Add(int64(time.Since(start)) / rounds)
			})
		}
		ended.Wait()
		fastest = min(fastest, nanos.Load()/int64(procs))
	}
	return hogKind{round, fastest}
}

func repeatRound(round func(), over func() bool) (rounds int64) {
	for ; !over(); rounds++ {
		round()
	}
	return rounds
}
