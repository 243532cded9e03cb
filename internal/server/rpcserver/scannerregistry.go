package rpcserver

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"
)

const minRetainedClosedScanners = 20_000

// startTime is the origin of monotonic times.
var startTime = time.Now()

// A scannerRegistry maps IDs to scanners. A scanner's mutex is acquired before the registry's.
type scannerRegistry struct {
	mutex  sync.Mutex
	lastID uint64
	open   map[uint64]*scanner
	// closed has the next sequence number of each scanner that ended without an error.
	closed      recentMap[uint64, uint64]
	expiryTimer *time.Timer // nil while no expiry check is scheduled
}

// listScanners returns the open scanners in the order in which they were opened.
func (r *scannerRegistry) listScanners() []*scanner {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.SortedFunc(maps.Values(r.open), func(a, b *scanner) int { return cmp.Compare(a.id, b.id) })
}

// acquireScanner locks an open scanner, or returns nil.
func (r *scannerRegistry) acquireScanner(id uint64) *scanner {
	r.mutex.Lock()
	s := r.open[id]
	r.mutex.Unlock()
	if s == nil {
		return nil
	}
	s.lockScanner()
	if s.reader == nil {
		s.releaseScanner()
		return nil
	}
	return s
}

func (s *scanner) lockScanner() {
	s.mutex.Lock()
	s.lastUseTime.Store(math.MaxInt64)
}

func (s *scanner) releaseScanner() {
	s.lastUseTime.Store(int64(time.Since(startTime)))
	s.mutex.Unlock()
}

func (r *scannerRegistry) findClosedScanner(id uint64) (nextSequence uint64, found bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.closed.getValue(id)
}

// registerScanner assigns an ID to a new scanner and locks it. Above the limit, it closes the least
// recently used scanners, which a Java client reopens if it still needs them.
func (s *Server) registerScanner(opened *scanner) {
	r := &s.scanners
	r.mutex.Lock()
	isFull := len(r.open) >= s.maxScannerCount
	r.mutex.Unlock()
	if isFull {
		s.backend.LogOnce(fmt.Sprintf("clients have %d open scanners, so the least recently used ones expire early; close each scanner after use", s.maxScannerCount))
		var useTimes []int64
		for _, scanner := range r.listScanners() {
			useTimes = append(useTimes, scanner.lastUseTime.Load())
		}
		slices.Sort(useTimes)
		if len(useTimes) > 0 {
			// Closing a tenth amortizes the sort.
			s.closeScannersUsedUntil(min(useTimes[len(useTimes)/10], math.MaxInt64-1))
		}
	}
	opened.lockScanner()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.lastID++
	opened.id, r.open[r.lastID] = r.lastID, opened
	s.scheduleExpiry()
}

// scheduleExpiry requires the registry's mutex.
func (s *Server) scheduleExpiry() {
	r := &s.scanners
	if r.expiryTimer != nil || len(r.open) == 0 {
		return
	}
	r.expiryTimer = time.AfterFunc(s.scannerTimeout/20, func() {
		s.closeScannersUsedUntil(int64(time.Since(startTime) - s.scannerTimeout))
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.expiryTimer = nil
		s.scheduleExpiry()
	})
}

func (s *Server) closeScannersUsedUntil(useTime int64) {
	for _, scanner := range s.scanners.listScanners() {
		if scanner.lastUseTime.Load() <= useTime {
			scanner.mutex.Lock()
			if scanner.reader != nil && scanner.lastUseTime.Load() <= useTime {
				s.closeScanner(scanner, false)
			}
			scanner.mutex.Unlock()
		}
	}
}

// closeScanner requires the mutex of an open scanner. Unless hasEnded is true, a later call fails with
// UnknownScannerException, so that the client does not mistake the closed scanner for a complete one.
func (s *Server) closeScanner(scanner *scanner, hasEnded bool) {
	scanner.reader.Close()
	scanner.reader = nil
	s.reportScanner(scanner)
	r := &s.scanners
	r.mutex.Lock()
	defer r.mutex.Unlock()
	delete(r.open, scanner.id)
	if hasEnded {
		r.closed.setValue(scanner.id, scanner.nextSequence, minRetainedClosedScanners)
	}
}

// Close closes the open scanners.
func (s *Server) Close() {
	s.closeScannersUsedUntil(math.MaxInt64)
	r := &s.scanners
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.expiryTimer != nil && r.expiryTimer.Stop() {
		r.expiryTimer = nil
	}
}
