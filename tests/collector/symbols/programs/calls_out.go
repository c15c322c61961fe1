// Spends its time on the thread's own stack: half in C, and half in reading the clock.
package main

// static void spin(int rounds) { for (volatile int i = 0; i < rounds; i++) continue; }
import "C"
import "time"

//go:noinline
func callC() {
	C.spin(100000)
}

//go:noinline
func readClock() {
	time.Now()
}

func repeat(work func()) {
	for start := time.Now(); time.Since(start) < 200*time.Millisecond; {
		work()
	}
}

func main() {
	repeat(callC)
	repeat(readClock)
}
