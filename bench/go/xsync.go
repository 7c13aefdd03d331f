//go:build xsync

package main

import (
	"context"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
)

func init() {
	workloads["semaphore"] = weighted
	workloads["errGroup"] = errGroup
	workloads["singleFlight"] = singleFlight
}

func weighted(r *Run) {
	permits := semaphore.NewWeighted(2)
	ctx := context.Background()
	timeShares(r, func(each int) int {
		for i := range int64(each) {
			must(permits.Acquire(ctx, 1+i&1))
			permits.Release(1 + i&1)
		}
		return each
	})
	r.check(1, oneIf(permits.TryAcquire(2)))
}

func errGroup(r *Run) {
	ran := make([]bool, r.n())
	r.start()
	group, _ := errgroup.WithContext(context.Background())
	group.SetLimit(r.get("limit"))
	for id := range ran {
		group.Go(func() error {
			ran[id] = true
			return nil
		})
	}
	must(group.Wait())
	r.stop(len(ran))
	count := 0
	for _, flag := range ran {
		count += oneIf(flag)
	}
	r.check(len(ran), count)
}

func singleFlight(r *Run) {
	var flights singleflight.Group
	timeShares(r, func(each int) (sum int) {
		for range each {
			value, _, _ := flights.Do("key", func() (any, error) { return 1, nil })
			sum += value.(int)
		}
		return sum
	})
}
