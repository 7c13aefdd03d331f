package main

import (
	"log"
	"runtime"
	"syscall"
	"time"
)

// Run is one run of a workload: its parameters in, its figures out. It mirrors Run.java.
type Run struct {
	Metrics   map[string]float64 `json:"metrics"` // by the names in Metric.java
	Latencies []time.Duration    `json:"latencies,omitempty"`

	params           map[string]int
	checked          bool
	allocatedAtStart uint64
	cpuAtStart       time.Duration
	timeAtStart      time.Time
}

func (r *Run) get(param string) int {
	value, ok := r.params[param]
	if !ok {
		log.Fatalf("The case does not set %s", param)
	}
	return value
}

func (r *Run) has(param string) bool {
	_, ok := r.params[param]
	return ok
}

// steps gives the steps of arithmetic that stand for this many microseconds.
func (r *Run) steps(micros int) int { return micros * r.get("stepsPerMilli") / 1000 }

func (r *Run) n() int { return r.get("n") }

func (r *Run) share(parts int) int { return (r.n() + parts - 1) / parts }

func (r *Run) window() time.Duration { return time.Duration(r.get("millis")) * time.Millisecond }

func (r *Run) start() {
	r.allocatedAtStart = memStats().TotalAlloc
	r.cpuAtStart = processCPU()
	r.timeAtStart = time.Now()
}

func (r *Run) stop(operations int) {
	r.Metrics["TIME"] = float64(time.Since(r.timeAtStart)) / float64(operations)
	r.Metrics["CPU"] = float64(processCPU()-r.cpuAtStart) / float64(operations)
	r.Metrics["ALLOCATED"] = float64(memStats().TotalAlloc-r.allocatedAtStart) / float64(operations)
}

func (r *Run) cores() float64 { return r.Metrics["CPU"] / r.Metrics["TIME"] }

func (r *Run) check(expected, actual int) {
	if actual != expected {
		log.Fatalf("Wrong result: %d in place of %d", actual, expected)
	}
	r.checked = true
}

func memStats() (stats runtime.MemStats) {
	runtime.ReadMemStats(&stats)
	return stats
}

func processCPU() time.Duration {
	var usage syscall.Rusage
	must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
