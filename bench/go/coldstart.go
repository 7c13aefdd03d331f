package main

// This file mirrors ColdStart.java.

import (
	"fmt"
	"os"
	"os/exec"
	"time"
)

func init() {
	workloads["coldStart"] = coldStart
}

const greeting = "started"

func coldStart(r *Run) {
	program := exec.Command(os.Args[0], "early")
	output, err := program.StdoutPipe()
	must(err)
	start := time.Now()
	must(program.Start())
	var first string
	_, err = fmt.Fscanln(output, &first)
	r.Metrics["FIRST_OUTPUT"] = time.Since(start).Seconds() * 1e3
	must(err)
	var hops float64
	_, err = fmt.Fscanln(output, &hops)
	must(err)
	must(program.Wait())
	r.Metrics["EARLY_HOPS"] = hops
	r.check(1, oneIf(first == greeting))
}

// early is the program that coldStart launches.
func early() {
	start := time.Now()
	fmt.Println(greeting)
	ping, pong := make(chan bool), make(chan bool)
	go func() {
		for {
			pong <- <-ping
		}
	}()
	hops := 0
	for ; time.Since(start) < 100*time.Millisecond; hops += 2 {
		ping <- true
		<-pong
	}
	fmt.Println(hops)
}
