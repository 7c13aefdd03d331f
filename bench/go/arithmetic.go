package main

// compute is Arithmetic.perform: a fixed amount of work, in which each step needs the result of the one before.
//
//go:noinline
func compute(steps int) {
	x := uint64(steps | 1)
	for range steps {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	if x == 0 {
		panic("Xorshift reached zero")
	}
}
