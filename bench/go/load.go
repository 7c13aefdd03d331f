package main

import (
	"runtime"
	"runtime/pprof"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const tick = 10 * time.Millisecond

// load mirrors Load.java. Go has no thread outside its scheduler, so a goroutine drives it.
type load struct {
	sync.WaitGroup
	run     *Run
	begin   time.Time
	stopped atomic.Bool
}

func newLoad(r *Run) *load {
	l := &load{run: r}
	for range 2 * runtime.GOMAXPROCS(0) {
		l.Go(func() { compute(r.steps(30_000)) })
	}
	l.Wait()
	r.start()
	l.begin = time.Now()
	return l
}

// requestUntil starts a request every tick. Its delay counts from when it was due, since the driver waits for a P too.
func (l *load) requestUntil(done func() bool, steps int, into *delays) {
	for due := time.Now(); ; {
		for ; !due.After(time.Now()); due = due.Add(tick) {
			sent := due
			l.Go(func() {
				compute(steps)
				into.add(time.Since(sent))
			})
		}
		if done() {
			return
		}
		time.Sleep(time.Until(due))
	}
}

func waitUntil(done func() bool) {
	for !done() {
		time.Sleep(tick)
	}
}

func after(d time.Duration) func() bool {
	start := time.Now()
	return func() bool { return time.Since(start) >= d }
}

func (l *load) elapsed() time.Duration { return time.Since(l.begin) }

func (l *load) finish() {
	l.stopped.Store(true)
	l.run.stop(1)
	l.Wait()
	var usage syscall.Rusage
	must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	l.run.Metrics["CORES"] = l.run.cores()
	l.run.Metrics["THREADS"] = float64(pprof.Lookup("threadcreate").Count())
	l.run.Metrics["RESIDENT"] = float64(usage.Maxrss) / 1024
}

type delays struct {
	lock sync.Mutex
	all  []time.Duration
}

func (d *delays) add(delay time.Duration) {
	d.lock.Lock()
	defer d.lock.Unlock()
	d.all = append(d.all, delay)
}

func (d *delays) medianMillis() float64 {
	slices.Sort(d.all)
	return millis(d.all[(len(d.all)-1)/2])
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }
