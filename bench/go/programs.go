package main

// Three whole programs, line for line as in GoschedPrograms.java.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

func init() {
	workloads["logs"] = logs
	workloads["broker"] = broker
	workloads["sort"] = sort
}

// The log pipeline; see AccessLog.java.

const (
	parserCount   = 4
	logBuffer     = 256
	distinctLines = 1 << 14
)

type entry struct {
	service        string
	status, millis int
}

type totals struct{ errors, millis int }

func logs(r *Run) {
	count, input := r.n(), logLines()
	byService := map[string]*totals{}
	r.start()
	lines, entries := make(chan string, logBuffer), make(chan entry, logBuffer)
	go func() {
		for i := range count {
			lines <- input[i%distinctLines]
		}
		close(lines)
	}()
	var parsers sync.WaitGroup
	for range parserCount {
		parsers.Go(func() {
			for line := range lines {
				entries <- parse(line)
			}
		})
	}
	go func() {
		parsers.Wait()
		close(entries)
	}()
	for e := range entries {
		t := byService[e.service]
		if t == nil {
			t = &totals{}
			byService[e.service] = t
		}
		t.add(e.status, e.millis)
	}
	r.stop(count)

	var expected, actual totals
	for i := range count {
		expected.add(statusOf(i%distinctLines), millisOf(i%distinctLines))
	}
	for _, t := range byService {
		actual.errors += t.errors
		actual.millis += t.millis
	}
	r.check(expected.errors, actual.errors)
	r.check(expected.millis, actual.millis)
}

func (t *totals) add(status, millis int) {
	t.errors += oneIf(status >= 500)
	t.millis += millis
}

func parse(line string) entry {
	_, rest, _ := strings.Cut(line, " ")
	service, rest, _ := strings.Cut(rest, " ")
	_, rest, _ = strings.Cut(rest, " ")
	status, millis, _ := strings.Cut(rest, " ")
	return entry{service, number(status), number(millis)}
}

func number(text string) int {
	value, err := strconv.Atoi(text)
	must(err)
	return value
}

func logLines() (lines []string) {
	const format = "2025-01-01T00:00:00Z service-%d /items/%d %d %d"
	for i := range distinctLines {
		lines = append(lines, fmt.Sprintf(format, i%32, i, statusOf(i), millisOf(i)))
	}
	return lines
}

func statusOf(i int) int {
	if i%50 == 0 {
		return 503
	}
	return 200
}

func millisOf(i int) int { return scatter(i, 1_000) }

// The pub/sub broker; see Message.java.

const (
	publisherCount      = 4
	topicCount          = 16
	subscribersPerTopic = 4
	brokerBuffer        = 64
)

type message struct{ topic, value int }

type subscription struct {
	topic int
	inbox chan message
}

func broker(r *Run) {
	each := r.share(publisherCount)
	r.start()
	subscriptions, published := make(chan subscription), make(chan message, brokerBuffer)
	go route(subscriptions, published)
	var delivered atomic.Int64
	var subscribers, publishers sync.WaitGroup
	for i := range topicCount * subscribersPerTopic {
		inbox := make(chan message, brokerBuffer)
		subscriptions <- subscription{i % topicCount, inbox}
		subscribers.Go(func() {
			sum := 0
			for m := range inbox {
				sum += m.value
			}
			delivered.Add(int64(sum))
		})
	}
	for range publisherCount {
		publishers.Go(func() {
			for i := range each {
				published <- message{scatter(i, 1_009) % topicCount, i}
			}
		})
	}
	publishers.Wait()
	close(published)
	subscribers.Wait()
	r.stop(publisherCount * each * subscribersPerTopic)
	r.check(publisherCount*sumBelow(each)*subscribersPerTopic, int(delivered.Load()))
}

func route(subscriptions <-chan subscription, published <-chan message) {
	topics := make([][]chan message, topicCount)
	for {
		select {
		case s := <-subscriptions:
			topics[s.topic] = append(topics[s.topic], s.inbox)
		case m, open := <-published:
			if !open {
				for _, inbox := range slices.Concat(topics...) {
					close(inbox)
				}
				return
			}
			for _, inbox := range topics[m.topic] {
				inbox <- m
			}
		}
	}
}

// The parallel sort; see MergeSort.java.

const (
	grain          = 1_024
	insertionLimit = 16
)

func sort(r *Run) {
	values, scratch := make([]int32, r.n()), make([]int32, r.n())
	clear(scratch) // Touches the pages before the timed part, as the JVM's zeroing does.
	x := uint32(1)
	for i := range values {
		x ^= x << 13
		x ^= x >> 17
		x ^= x << 5
		values[i] = int32(x)
	}
	total := sum(values)
	r.start()
	parallelSort(values, scratch)
	r.stop(len(values))
	r.check(1, oneIf(slices.IsSorted(values)))
	r.check(total, sum(values))
}

func parallelSort(values, scratch []int32) {
	if len(values) <= grain {
		mergeSort(values, scratch)
		return
	}
	middle := len(values) / 2
	var left sync.WaitGroup
	left.Go(func() { parallelSort(values[:middle], scratch[:middle]) })
	parallelSort(values[middle:], scratch[middle:])
	left.Wait()
	merge(values, scratch[:middle])
}

func mergeSort(values, scratch []int32) {
	if len(values) <= insertionLimit {
		insertionSort(values)
		return
	}
	middle := len(values) / 2
	mergeSort(values[:middle], scratch[:middle])
	mergeSort(values[middle:], scratch[middle:])
	merge(values, scratch[:middle])
}

func insertionSort(values []int32) {
	for i, value := range values {
		j := i
		for ; j > 0 && values[j-1] > value; j-- {
			values[j] = values[j-1]
		}
		values[j] = value
	}
}

// merge joins the two sorted parts of values; the first is as long as scratch.
func merge(values, scratch []int32) {
	copy(scratch, values)
	left, right, out := 0, len(scratch), 0
	for ; left < len(scratch) && right < len(values); out++ {
		a, b := scratch[left], values[right]
		fromLeft := 0
		if a <= b {
			fromLeft = 1
		}
		values[out] = min(a, b)
		left += fromLeft
		right += 1 - fromLeft
	}
	copy(values[out:], scratch[left:])
}
