package memory

import (
	"os"
	"runtime"
	"runtime/debug"
)

// TuneGC configures the garbage collector for running scenarios, unless GOGC or GOMEMLIMIT is set.
func TuneGC() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	// The first collection occurs at 32 MiB, which most runs never reach. The cleanup runs after it.
	const initialGCPercent, steadyGCPercent = 800, 100
	debug.SetGCPercent(initialGCPercent)
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		debug.SetMemoryLimit(getAvailableBytes() / 10 * 9)
		reserveHugePages(max(0, min(getAvailableBytes()/8, 1<<30)))
		heapBallast = make([]byte, 16<<20)
		debug.SetGCPercent(steadyGCPercent)
	}, struct{}{})
}

// heapBallast increases the live heap, so that a small heap is not collected hundreds of times per
// second.
var heapBallast []byte //nolint:unused // it only keeps the allocation reachable
