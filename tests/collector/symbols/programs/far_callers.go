// Spends its time where a copy of the stack does not reach main: in C, in reading the clock,
// and below a large frame.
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

//go:noinline
func fill(buffer []byte) {
	for i := range buffer {
		buffer[i] = byte(i)
	}
}

//go:noinline
func useLargeFrame() {
	var buffer [100 << 10]byte
	fill(buffer[:])
}

func repeat(work func()) {
	for start := time.Now(); time.Since(start) < 150*time.Millisecond; {
		work()
	}
}

func main() {
	repeat(callC)
	repeat(readClock)
	repeat(useLargeFrame)
}
