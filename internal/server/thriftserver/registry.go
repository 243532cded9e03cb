package thriftserver

import (
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
)

// maxScanners limits the open scanners of one server.
const maxScanners = 50_000

// A scannerRegistry has the open scanners of a server by ID, and closes those that are idle for timeout.
type scannerRegistry struct {
	timeout time.Duration

	mutex    sync.Mutex
	scanners map[int32]*scanner
	nextID   int32
}

func newScannerRegistry(timeout time.Duration) *scannerRegistry {
	return &scannerRegistry{timeout: timeout, scanners: map[int32]*scanner{}}
}

func (r *scannerRegistry) addScanner(s *scanner) (int32, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.scanners) >= maxScanners {
		return 0, newException(hbase.DoNotRetry, "%d scanners are open, which is hbrun's limit; close each scanner after use", maxScanners)
	}
	for r.scanners[r.nextID] != nil {
		r.nextID = (r.nextID + 1) & math.MaxInt32
	}
	id := r.nextID
	r.nextID = (id + 1) & math.MaxInt32
	s.request.CallCount++
	r.scanners[id], s.expiry = s, time.AfterFunc(r.timeout, func() { r.removeScanner(id) })
	return id, nil
}

// findScanner renews the scanner's lease. It returns nil for an unknown ID.
func (r *scannerRegistry) findScanner(id int32) *scanner {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	s := r.scanners[id]
	if s != nil {
		s.expiry.Reset(r.timeout)
	}
	return s
}

// removeScanner closes the scanner, and reports whether it existed.
func (r *scannerRegistry) removeScanner(id int32) bool {
	r.mutex.Lock()
	s := r.scanners[id]
	delete(r.scanners, id)
	r.mutex.Unlock()
	if s == nil {
		return false
	}
	s.expiry.Stop()
	s.closeScanner()
	return true
}

func (r *scannerRegistry) listIDs() []int32 {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Sorted(maps.Keys(r.scanners))
}

func (r *scannerRegistry) flushScanners() {
	for _, id := range r.listIDs() {
		r.mutex.Lock()
		s := r.scanners[id]
		r.mutex.Unlock()
		if s != nil {
			s.flushScanner()
		}
	}
}

func (r *scannerRegistry) closeScanners() {
	for _, id := range r.listIDs() {
		r.removeScanner(id)
	}
}
