package main

// This file mirrors Blocking.java. Go has no class initialisers or pinned waits, and its resolver
// blocks no thread.

import (
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

func init() {
	workloads["stuckInFile"] = stuckInFile
	workloads["stuckInNativeCall"] = stuckInNativeCall
	workloads["stuckInProcessWait"] = stuckInProcessWait
	workloads["idle"] = idle
}

const patience = 100 * time.Millisecond

// trap is a call that blocks every goroutine that makes it, until the release.
type trap struct {
	enter   func(id int)
	release func()
}

// stuckInFile reads descriptors in blocking mode, which os.File treats as it does a disk file.
func stuckInFile(r *Run) {
	measure(r, func(procs int) trap {
		readers, writers := make([]*os.File, procs), make([]io.Closer, procs)
		for id := range procs { // A pipe each, since reads of one os.File take turns.
			ends := blockingPipe()
			readers[id] = os.NewFile(uintptr(ends[0]), "reader")
			writers[id] = os.NewFile(uintptr(ends[1]), "writer")
		}
		return trap{func(id int) {
			_, err := io.ReadAll(readers[id])
			must(err)
			must(readers[id].Close())
		}, func() { closeAll(writers) }}
	})
}

// stuckInNativeCall makes a system call, which enters the scheduler as a cgo call does.
func stuckInNativeCall(r *Run) {
	ends := blockingPipe()
	defer syscall.Close(ends[0])
	defer syscall.Close(ends[1])
	measure(r, func(procs int) trap {
		return trap{func(int) {
			_, err := syscall.Read(ends[0], make([]byte, 1))
			must(err)
		}, func() {
			_, err := syscall.Write(ends[1], make([]byte, procs))
			must(err)
		}}
	})
}

func stuckInProcessWait(r *Run) {
	measure(r, func(procs int) trap {
		cats, inputs := make([]*exec.Cmd, procs), make([]io.Closer, procs)
		for id := range procs {
			cats[id] = exec.Command("cat")
			input, err := cats[id].StdinPipe()
			must(err)
			must(cats[id].Start())
			inputs[id] = input
		}
		return trap{func(id int) { must(cats[id].Wait()) }, func() { closeAll(inputs) }}
	})
}

func idle(r *Run) {
	gate := make(chan struct{})
	var ended atomic.Int32
	go func() {
		<-gate
		ended.Add(1)
	}()
	time.Sleep(r.window() / 10)
	r.start()
	time.Sleep(r.window())
	r.stop(1)
	r.Metrics["IDLE_CPU"] = 100 * r.cores()
	r.check(0, int(ended.Load()))
	close(gate)
}

func measure(r *Run, newTrap func(procs int) trap) {
	procs := runtime.GOMAXPROCS(0)
	inTime := 0
	for start := time.Now(); time.Since(start) < r.window(); time.Sleep(2 * time.Millisecond) {
		delay := round(r, procs, newTrap(procs))
		r.Latencies = append(r.Latencies, delay)
		inTime += oneIf(delay < patience)
	}
	r.Metrics["STARTED"] = 100 * float64(inTime) / float64(len(r.Latencies))
}

func round(r *Run, procs int, t trap) time.Duration {
	var arrived, escaped atomic.Int64
	var stuck sync.WaitGroup
	started := make(chan time.Duration)
	for id := range procs {
		stuck.Go(func() {
			// Spinning keeps each on a P of its own. The last to arrive starts the new goroutine.
			if arrived.Add(1) == int64(procs) {
				start := time.Now()
				go func() { started <- time.Since(start) }()
			}
			for arrived.Load() < int64(procs) {
			}
			t.enter(id)
			escaped.Add(1)
		})
	}
	delay := <-started
	r.check(0, int(escaped.Load()))
	t.release()
	stuck.Wait()
	return delay
}

func blockingPipe() []int {
	ends := make([]int, 2)
	must(syscall.Pipe(ends))
	return ends
}

func closeAll(closers []io.Closer) {
	for _, closer := range closers {
		must(closer.Close())
	}
}
