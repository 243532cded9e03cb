package memory

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"syscall"
)

// getAddressSpaceLimit returns the heap size that ulimit -v and ulimit -d allow. It subtracts the
// current mappings, which exceed 1 GB in a Go process at startup.
func getAddressSpaceLimit() int64 {
	var mappedPages int64
	usage, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(usage), &mappedPages) // on failure, nothing is subtracted
	return min(getResourceLimit(syscall.RLIMIT_AS)-mappedPages*int64(os.Getpagesize()), getResourceLimit(syscall.RLIMIT_DATA))
}

func getResourceLimit(resource int) int64 {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(resource, &limit); err != nil {
		return math.MaxInt64
	}
	return int64(min(limit.Cur, math.MaxInt64))
}

// reserveHugePages allocates size bytes of heap, requests transparent huge pages for them, and frees
// them for reuse. The pages are not resident until they are used. If the kernel provides huge pages
// only through madvise, a run of 1,000,000 rows otherwise spends 20% of its time in page faults.
func reserveHugePages(size int64) {
	_ = syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) // a failure affects only performance
	runtime.GC()
}
