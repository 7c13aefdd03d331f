// Takes the place of go.mod where Debian's golang-golang-x-sync-dev is installed.
module gosched.dev/bench

go 1.25

require golang.org/x/sync v0.1.0

replace golang.org/x/sync => /usr/share/gocode/src/golang.org/x/sync
