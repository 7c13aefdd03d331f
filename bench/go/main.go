// Command bench is the Go peer of "bin/gosched bench", which builds and runs it.
//
//	bench list               prints the names of the workloads
//	bench run SECONDS JOBS   runs jobs within a timeout, and prints a line of JSON for each measured iteration
//	bench echo               serves on a loopback port, which it prints
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"runtime"
	"time"
)

// job is Job.java.
type job struct {
	Workload     string
	Params       map[string]int
	WarmupMillis int
	Iterations   int
}

// workloads has the names of the Java methods that do the same work. Each file adds its own in init.
var workloads = map[string]func(*Run){}

func main() {
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] == "list":
		for name := range workloads {
			fmt.Println(name)
		}
	case len(args) == 1 && args[0] == "early":
		early()
	case len(args) == 1 && args[0] == "echo":
		echo()
	case len(args) == 3 && args[0] == "run":
		timeout, err := time.ParseDuration(args[1] + "s")
		must(err)
		time.AfterFunc(timeout, func() { log.Fatalf("Still running after %v", timeout) })
		var jobs []job
		must(json.Unmarshal([]byte(args[2]), &jobs))
		for _, j := range jobs {
			j.measure()
		}
	default:
		log.Fatal("usage: bench list | bench run SECONDS JOBS | bench echo")
	}
}

func (j job) measure() {
	warm := time.Now().Add(time.Duration(j.WarmupMillis) * time.Millisecond)
	for time.Now().Before(warm) {
		j.runOnce()
	}
	for range j.Iterations {
		must(json.NewEncoder(os.Stdout).Encode(j.runOnce()))
	}
}

func (j job) runOnce() *Run {
	r := &Run{params: j.Params, Metrics: map[string]float64{}}
	if _, platform := j.Params["platform"]; platform {
		// The nearest thing to a platform thread: a goroutine with a thread to itself.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
	}
	workloads[j.Workload](r)
	if !r.checked {
		log.Fatal("The workload did not check its result")
	}
	return r
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
