module gosched.dev/bench

go 1.25
