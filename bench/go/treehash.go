package main

// This file mirrors TreeHash.java.

import (
	"crypto/sha256"
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
)

func init() {
	workloads["hashTree"] = hashTree
}

const (
	filesPerDirectory = 50
	largestKilobytes  = 16
	pathBuffer        = 128
)

func hashTree(r *Run) {
	root, err := os.MkdirTemp("", "gosched-bench")
	must(err)
	defer os.RemoveAll(root)
	expected := 0
	for i := range r.n() {
		directory := filepath.Join(root, strconv.Itoa(i/filesPerDirectory))
		content := make([]byte, (1+i%largestKilobytes)<<10)
		binary.BigEndian.PutUint32(content, uint32(i))
		must(os.MkdirAll(directory, 0o700))
		must(os.WriteFile(filepath.Join(directory, strconv.Itoa(i)), content, 0o600))
		expected += int(hashOf(content))
	}

	r.start()
	var sum atomic.Int64
	files := make(chan string, pathBuffer)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for file := range files {
				content, err := os.ReadFile(file)
				must(err)
				sum.Add(hashOf(content))
			}
		})
	}
	must(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files <- path
		}
		return err
	}))
	close(files)
	workers.Wait()
	r.stop(r.n())
	r.check(expected, int(sum.Load()))
}

func hashOf(content []byte) int64 {
	digest := sha256.Sum256(content)
	return int64(binary.BigEndian.Uint64(digest[:]))
}
