package main

// This file mirrors Hogs.java. Go's regular expressions take linear time, so none can be a hog.

import (
	"math/big"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

func init() {
	workloads["spinningHogs"] = spinningHogs
}

const (
	nap        = time.Millisecond
	multiplier = 6_364_136_223_846_793_005
	wrong      = -1 // in place of a hog's number of steps, if its result is wrong
)

func spinningHogs(r *Run) {
	unhindered := startHerd(runtime.GOMAXPROCS(0))
	time.Sleep(r.window() / 2)
	unhindered.stop()

	r.start()
	h := startHerd(r.get("hogs"))
	for start := time.Now(); time.Since(start) < r.window(); {
		due := time.Now().Add(nap)
		time.Sleep(nap)
		r.Latencies = append(r.Latencies, time.Since(due))
	}
	h.stop()
	r.stop(1)

	r.check(0, oneIf(slices.Contains(h.steps, wrong)))
	r.Metrics["WAKE_UPS"] = float64(len(r.Latencies)-1) / r.window().Seconds()
	r.Metrics["CORES"] = r.cores()
	r.Metrics["THROUGHPUT"] = 100 * h.stepsPerSecond() / unhindered.stepsPerSecond()
	r.Metrics["SMALLEST_SHARE"] = 100 * float64(slices.Min(h.steps)*len(h.steps)) / float64(sum(h.steps))
}

type herd struct {
	stopped atomic.Bool
	steps   []int
	start   time.Time
	elapsed time.Duration
	ended   sync.WaitGroup
}

func startHerd(size int) *herd {
	h := &herd{steps: make([]int, size), start: time.Now()}
	for id := range size {
		h.ended.Go(func() { h.steps[id] = h.spin() })
	}
	return h
}

func (h *herd) spin() (steps int) {
	x := uint64(multiplier)
	for steps = 1; !h.stopped.Load(); steps++ {
		x *= multiplier
	}
	word := new(big.Int).Lsh(big.NewInt(1), 64)
	if x != new(big.Int).Exp(big.NewInt(multiplier), big.NewInt(int64(steps)), word).Uint64() {
		return wrong
	}
	return steps
}

func (h *herd) stop() {
	h.stopped.Store(true)
	h.elapsed = time.Since(h.start)
	h.ended.Wait()
}

func (h *herd) stepsPerSecond() float64 { return float64(sum(h.steps)) / h.elapsed.Seconds() }
