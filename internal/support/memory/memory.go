// Package memory divides the available memory into budgets, so that an oversized run reports an error
// instead of being killed by the operating system. It also configures the garbage collector.
package memory

import (
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/shirou/gopsutil/v4/mem"
)

// A Share is a fraction of the available memory. The shares sum to less than 1, to leave headroom for
// garbage and other allocations.
type Share float64

// The memory budgets.
const (
	CellsShare   Share = 1.0 / 3 // the embedded engine's tables
	RecordsShare Share = 1.0 / 6 // a materialized dataset
)

// ExceedsShare returns the limit of share in bytes, and whether byteCount exceeds it.
func ExceedsShare(byteCount int64, share Share) (limit int64, isExceeded bool) {
	const minLimit = 8 << 20 // smaller sizes are accepted without querying the system
	if byteCount <= minLimit {
		return minLimit, false
	}
	limit = max(minLimit, int64(float64(getAvailableBytes())*float64(share)))
	return limit, byteCount > limit
}

// getAvailableBytes returns the minimum of physical memory, the cgroup limit, ulimit and GOMEMLIMIT.
// It is evaluated lazily, so that a small run reads nothing from /proc.
var getAvailableBytes = sync.OnceValue(func() int64 {
	available := min(debug.SetMemoryLimit(-1), getAddressSpaceLimit())
	if limit, err := memlimit.FromCgroup(); err == nil { // an error includes "no limit" and "not Linux"
		available = int64(min(limit, uint64(max(available, 0))))
	}
	if physical, err := mem.VirtualMemory(); err == nil {
		available = min(available, int64(physical.Total))
	}
	return available
})
