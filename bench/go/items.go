package main

// This file mirrors Items.java.

import (
	"math"
	"runtime"
	"slices"
)

type item struct {
	number  int
	payload []byte
}

func (it item) value() int { return it.number + len(it.payload) }

type items struct {
	run           *Run
	passes, count int
	payload       []byte
	costs         [1024]int
}

func newItems(r *Run, passes, multiple int) *items {
	s := &items{run: r, passes: passes, count: r.share(passes*multiple) * multiple, payload: make([]byte, r.get("bytes"))}
	mean := float64(r.get("nanos")) * float64(r.get("stepsPerMilli")) / 1e6
	for i := range s.costs {
		cost := mean
		if r.has("random") {
			cost *= -math.Log((float64(i) + 0.5) / float64(len(s.costs)))
		}
		s.costs[i] = int(math.Round(cost))
	}
	return s
}

func (s *items) item(index int) item { return item{index * s.passes, s.payload} }

func (s *items) process(it item) item {
	compute(s.cost(it.number))
	if len(it.payload) > 0 {
		it.payload = slices.Clone(it.payload)
	}
	it.number++
	return it
}

func (s *items) finish(sum int) {
	r, pieces := s.run, s.count*s.passes
	r.stop(pieces)
	r.check(pieces*(s.count+1)/2+s.count*len(s.payload), sum)
	steps := 0
	for number := range pieces {
		steps += s.cost(number)
	}
	cores := min(runtime.GOMAXPROCS(0), runtime.NumCPU())
	perfectNanos := float64(steps) * 1e6 / float64(r.get("stepsPerMilli")) / float64(cores)
	r.Metrics["PERFECT_USE"] = 100 * perfectNanos / float64(pieces) / r.Metrics["TIME"]
}

func (s *items) cost(number int) int {
	hash := uint32(number) * 0x2C9277B5
	return s.costs[((hash^(hash>>15))*0x2C9277B5)>>22]
}
