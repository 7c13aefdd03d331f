package main

// This file mirrors Fairness.java.

import (
	"math"
	"net"
	"runtime"
	"slices"
	"sync/atomic"
	"time"
)

func init() {
	workloads["sleepers"] = sleepers
	workloads["mixedWakeUps"] = mixedWakeUps
}

func sleepers(r *Run) {
	g := newGroup(r)
	for range r.get("tasks") {
		g.repeat(func() { time.Sleep(nap) })
	}
	g.measure()
}

func mixedWakeUps(r *Run) {
	g := newGroup(r)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	defer listener.Close()
	for range r.get("tasks") {
		g.repeat(func() { time.Sleep(nap) })
		g.repeat(runtime.Gosched)
		g.respawn(g.join())
		ping, pong := make(chan bool, 1), make(chan bool, 1)
		g.alternate(end{func() { ping <- true }, func() { <-pong }}, end{func() { pong <- true }, func() { <-ping }})
		client, err := net.Dial("tcp", listener.Addr().String())
		must(err)
		defer client.Close()
		server, err := listener.Accept()
		must(err)
		defer server.Close()
		g.alternate(endOf(client), endOf(server))
	}
	g.measure()
}

type end struct{ signal, await func() }

func endOf(conn net.Conn) end {
	transfer := func(operation func([]byte) (int, error)) func() {
		message := []byte{1}
		return func() {
			_, err := operation(message)
			must(err)
		}
	}
	return end{transfer(conn.Write), transfer(conn.Read)}
}

type group struct {
	*load
	members   []*member
	countFrom atomic.Int64
}

type member struct {
	turns                 int
	longestWait, lastTurn time.Duration
	ended                 bool
}

func newGroup(r *Run) *group {
	g := &group{load: newLoad(r)}
	g.countFrom.Store(math.MaxInt64)
	return g
}

func (g *group) join() *member {
	m := &member{}
	g.members = append(g.members, m)
	return m
}

func (g *group) repeat(pause func()) {
	m := g.join()
	g.Go(func() {
		for g.takeTurn(m) {
			pause()
		}
	})
}

func (g *group) respawn(m *member) {
	g.Go(func() {
		if g.takeTurn(m) {
			g.respawn(m)
		}
	})
}

func (g *group) alternate(first, second end) {
	second.signal()
	for _, e := range []end{first, second} {
		m := g.join()
		g.Go(func() {
			for more := true; more; e.signal() {
				e.await()
				more = g.takeTurn(m)
			}
		})
	}
}

func (g *group) takeTurn(m *member) bool {
	now, begin := g.elapsed(), time.Duration(g.countFrom.Load())
	m.ended = g.stopped.Load()
	if now >= begin {
		m.longestWait = max(m.longestWait, now-max(begin, m.lastTurn))
		compute(g.run.steps(g.run.get("turnMicros")))
		m.turns += oneIf(!m.ended)
		m.lastTurn = g.elapsed()
	}
	return !m.ended
}

func (g *group) measure() {
	g.countFrom.Store(int64(g.elapsed()))
	time.Sleep(g.run.window())
	g.finish()
	var turns []int
	var longest time.Duration
	ended := 0
	for _, m := range g.members {
		turns = append(turns, m.turns)
		longest = max(longest, m.longestWait)
		ended += oneIf(m.ended)
	}
	g.run.check(len(g.members), ended)
	g.run.Metrics["TURN_SPREAD"] = float64(slices.Max(turns)) / float64(max(1, slices.Min(turns)))
	g.run.Metrics["MAX"] = millis(longest)
}
