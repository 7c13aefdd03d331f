package main

// This file mirrors Payload.java.

import (
	"runtime"
	"sync"
	"time"
)

const (
	branches         = 10
	distinctElements = 128
	crunchSteps      = 100_000
	millisPerHour    = 3_600_000
)

func element(index int) int { return index & (distinctElements - 1) }

func sumOfElements(count int) int {
	return sumBelow(distinctElements)*(count/distinctElements) + sumBelow(count%distinctElements)
}

func sumBelow(limit int) int { return limit * (limit - 1) / 2 }

func sum[T int | int32](values []T) (total int) {
	for _, value := range values {
		total += int(value)
	}
	return total
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func leavesWithin(limit int) int {
	if limit < branches {
		return 1
	}
	return branches * leavesWithin(limit/branches)
}

func nodes(leaves int) int {
	if leaves == 1 {
		return 1
	}
	return 1 + branches*nodes(leaves/branches)
}

func farOff(index int) time.Duration {
	return time.Duration(millisPerHour+scatter(index, millisPerHour)) * time.Millisecond
}

func scatter(index, limit int) int { return index * 2_654_435_761 % limit }

func crunch(seed int) int {
	x := uint64(seed)
	for range crunchSteps {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return int(x)
}

// emptyMemory is measured before the process's first run, so that cached goroutines count.
var emptyMemory = sync.OnceValue(liveMemory)

func liveMemory() float64 {
	runtime.GC()
	stats := memStats()
	return float64(stats.StackInuse + stats.HeapInuse)
}
