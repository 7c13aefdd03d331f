package main

import (
	"context"
	"reflect"
	"sync"
	"time"
)

func init() {
	workloads["readWrite"] = readWrite
	workloads["takingTurns"] = takingTurns
	workloads["addDone"] = addDone
	workloads["once"] = once
	workloads["pool"] = pool
	workloads["childContext"] = childContext
	workloads["timerStop"] = timerStop
	workloads["cancelChildren"] = cancelChildren
	workloads["wideSelect"] = wideSelect
}

// timeShares has each task do its share of the operations and return how many went right.
func timeShares(r *Run, share func(each int) int) {
	tasks := r.get("tasks")
	each := r.share(tasks)
	r.check(tasks*each, timeTasks(r, tasks, each, func(int) int { return share(each) }))
}

func readWrite(r *Run) {
	writesInEight := r.get("writes")
	var lock sync.RWMutex
	pair := make([]int, 2)
	timeShares(r, func(each int) (consistent int) {
		for i := range each {
			if i&7 < writesInEight {
				lock.Lock()
				pair[0]++
				pair[1]++
				consistent += oneIf(pair[0] == pair[1])
				lock.Unlock()
			} else {
				lock.RLock()
				consistent += oneIf(pair[0] == pair[1])
				lock.RUnlock()
			}
		}
		return consistent
	})
}

func takingTurns(r *Run) {
	tasks := r.get("tasks")
	each := r.share(tasks)
	var lock sync.Mutex
	changed := sync.NewCond(&lock)
	turn := 0
	timeTasks(r, tasks, each, func(id int) int {
		for range each {
			lock.Lock()
			for turn%tasks != id {
				changed.Wait()
			}
			turn++
			changed.Broadcast()
			lock.Unlock()
		}
		return 0
	})
	r.check(tasks*each, turn)
}

func addDone(r *Run) {
	var group sync.WaitGroup
	timeShares(r, func(each int) int {
		for range each {
			group.Add(1)
			group.Done()
		}
		return each
	})
	group.Wait()
}

func once(r *Run) {
	onces := make([]*sync.Once, r.n())
	for i := range onces {
		onces[i] = new(sync.Once)
	}
	r.check(len(onces), timeTasks(r, r.get("tasks"), len(onces), func(int) (ran int) {
		body := func() { ran++ }
		for _, o := range onces {
			o.Do(body)
		}
		return ran
	}))
}

func pool(r *Run) {
	items := sync.Pool{New: func() any { return new([64]int32) }}
	timeShares(r, func(each int) (exclusive int) {
		for range each {
			item := items.Get().(*[64]int32)
			item[0]++
			exclusive += int(item[0])
			item[0] = 0
			items.Put(item)
		}
		return exclusive
	})
}

func childContext(r *Run) {
	timed := r.get("timed") == 1
	parent, cancelParent := context.WithCancel(context.Background())
	defer cancelParent()
	timeShares(r, func(each int) (done int) {
		for range each {
			var child context.Context
			var cancel context.CancelFunc
			if timed {
				child, cancel = context.WithTimeout(parent, time.Hour)
			} else {
				child, cancel = context.WithCancel(parent)
			}
			cancel()
			done += oneIf(child.Err() != nil)
		}
		return done
	})
}

func timerStop(r *Run) {
	timeShares(r, func(each int) (stopped int) {
		for range each {
			stopped += oneIf(time.AfterFunc(time.Hour, func() {}).Stop())
		}
		return stopped
	})
}

func cancelChildren(r *Run) {
	parent, cancel := context.WithCancel(context.Background())
	children := make([]context.Context, r.n())
	cancels := make([]context.CancelFunc, r.n())
	for i := range children {
		children[i], cancels[i] = context.WithCancel(parent)
	}
	r.start()
	cancel()
	r.stop(len(children))
	done := 0
	for _, child := range children {
		done += oneIf(child.Err() != nil)
	}
	r.check(len(children), done)
}

// wideSelect uses reflection, Go's only way to select over a number of cases that is not fixed.
func wideSelect(r *Run) {
	width := r.get("channels")
	rounds := r.share(width)
	channels := make([]chan bool, width)
	cases := make([]reflect.SelectCase, width)
	for i := range channels {
		channels[i] = make(chan bool)
		cases[i] = reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(channels[i])}
	}
	chosen := make(chan int)
	go func() {
		for range rounds {
			index, _, _ := reflect.Select(cases)
			chosen <- index
		}
	}()
	right := 0
	r.start()
	for i := range rounds {
		target := scatter(i, width)
		channels[target] <- true
		right += oneIf(<-chosen == target)
	}
	r.stop(rounds * width)
	r.check(rounds, right)
}
