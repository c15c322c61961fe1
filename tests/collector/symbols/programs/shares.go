// Spends 60%, 30% and 10% in three functions that have no frame, called from a goroutine.
// With an argument, it makes garbage instead, so that the runtime works on its own stacks.
package main

import (
	"os"
	"syscall"
)

var sum int
var kept [1 << 12]*[64]*int

func mix(value, i int) int {
	return value*31 + i // the inlined line
}

//go:noinline
func heavy(rounds int) {
	for i := 0; i < rounds; i++ {
		sum = mix(sum, i) // the call
	}
}

//go:noinline
func medium(rounds int) {
	for i := 0; i < rounds; i++ {
		sum = mix(sum, i)
	}
}

//go:noinline
func light(rounds int) {
	for i := 0; i < rounds; i++ {
		sum = mix(sum, i)
	}
}

// A call through a pointer leaves no clue to where the callee starts.
var parts = []func(int){heavy, medium, light}

//go:noinline
func inner(rounds int) {
	for i, weight := range [...]int{6, 3, 1} {
		parts[i](weight * rounds)
	}
}

//go:noinline
func litter(rounds int) {
	for i := 0; i < rounds/8; i++ {
		kept[i%len(kept)] = new([64]*int)
	}
}

func cpuMs() int64 {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return (usage.Utime.Nano() + usage.Stime.Nano()) / 1e6
}

func outer(work func(int), done chan bool) {
	for i := 0; cpuMs() < 500; i++ {
		work(100000 + i*7919%200000) // uneven, so that no period lines up with the sampler's
	}
	done <- true
}

func main() {
	work, done := inner, make(chan bool)
	if len(os.Args) > 1 {
		work = litter
	}
	go outer(work, done)
	<-done
}
