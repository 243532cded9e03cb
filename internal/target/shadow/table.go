package shadow

import (
	"context"
	"fmt"
	"hash/crc32"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/embedded"
)

const (
	// maxClockSkew is the assumed maximum difference between a server's clock and the session's.
	maxClockSkew = time.Second
	// Up to these limits, a server neither flushes nor compacts automatically.
	maxBytesWithoutFlush      = 16 << 20
	maxFilesWithoutCompaction = 2
	rowLockCount              = 256
)

type table struct {
	session *session
	actual  target.Table
	oracle  *embedded.Table

	// A call on one row read-locks tableLock and locks one of rowLocks. Any other call write-locks tableLock.
	tableLock sync.RWMutex
	rowLocks  [rowLockCount]sync.Mutex

	changeCount       atomic.Int64 // incremented when a change starts
	writtenBytes      atomic.Int64
	hasUnflushedCells atomic.Bool
	maxFileCount      int // an upper bound for every store; guarded by tableLock
	// mayHaveAutoMaintenance is true if a server may have flushed, compacted or split automatically.
	mayHaveAutoMaintenance atomic.Bool
	// divergenceWarning is set once the two tables may contain different cells.
	divergenceWarning atomic.Pointer[string]
}

func (t *table) GetName() string { return t.actual.GetName() }

func (t *table) lockRow(row []byte) (unlock func()) {
	rowLock := &t.rowLocks[crc32.ChecksumIEEE(row)%rowLockCount]
	t.tableLock.RLock()
	rowLock.Lock()
	return func() {
		rowLock.Unlock()
		t.tableLock.RUnlock()
	}
}

// lockTable returns a function that may be called more than once.
func (t *table) lockTable() (unlock func()) {
	t.tableLock.Lock()
	return sync.OnceFunc(t.tableLock.Unlock)
}

func (t *table) recordMemstoreWrite(byteCount int) {
	t.hasUnflushedCells.Store(true)
	t.recordChange(byteCount)
}

func (t *table) recordChange(byteCount int) {
	t.changeCount.Add(1)
	if t.writtenBytes.Add(int64(byteCount)) > maxBytesWithoutFlush {
		t.mayHaveAutoMaintenance.Store(true)
	}
}

// recordFlush requires the table lock. A bulk load flushes only the regions that receive a file.
func (t *table) recordFlush(bulkFileCount int, flushesAllRegions bool) {
	t.maxFileCount += bulkFileCount
	if t.hasUnflushedCells.Load() {
		t.maxFileCount++
		t.hasUnflushedCells.Store(!flushesAllRegions)
	}
	if t.maxFileCount > maxFilesWithoutCompaction {
		t.mayHaveAutoMaintenance.Store(true)
	}
}

// markDiverged turns all later mismatches of the table into a warning, and returns that warning.
func (t *table) markDiverged(reason string) string {
	warning := "--shadow no longer compares this table, because " + reason
	t.divergenceWarning.CompareAndSwap(nil, &warning)
	return *t.divergenceWarning.Load()
}

func (t *table) getOracleAt(now time.Time) *embedded.Table {
	return t.oracle.WithRequestTime(engine.NewFixedTime(now, 0))
}

// getOracleSince returns an oracle that warns about the cells that may have expired on a server
// between start and now.
func (t *table) getOracleSince(start time.Time) *embedded.Table {
	return t.oracle.WithRequestTime(engine.NewFixedTime(start, t.session.estimateServerTime().Sub(start)+maxClockSkew))
}

func (t *table) Flush(ctx context.Context) error {
	defer t.lockTable()()
	t.recordFlush(0, true)
	return t.runAdminOperation(ctx, target.Table.Flush)
}

func (t *table) Compact(ctx context.Context) error {
	defer t.lockTable()()
	t.maxFileCount = min(t.maxFileCount, 1)
	return t.runAdminOperation(ctx, target.Table.Compact)
}

func (t *table) Truncate(ctx context.Context) error {
	defer t.lockTable()()
	err := t.runAdminOperation(ctx, target.Table.Truncate)
	if err == nil {
		t.maxFileCount = 0
		t.hasUnflushedCells.Store(false)
		t.divergenceWarning.Store(nil)
	}
	return err
}

// getEarliestOracle returns an oracle at the earliest possible server time, so that it drops no expired
// cell that a server may still have.
func (t *table) getEarliestOracle() *embedded.Table {
	return t.getOracleAt(t.session.estimateServerTime().Add(-maxClockSkew))
}

func (t *table) runAdminOperation(ctx context.Context, operation func(target.Table, context.Context) error) error {
	t.recordChange(0)
	if err := operation(t.getEarliestOracle(), ctx); err != nil {
		return convertOracleError(err)
	}
	return operation(t.actual, ctx)
}

// Describe compares the family attributes that affect results. It ignores regions, which can split at any time.
func (t *table) Describe(ctx context.Context) (hbase.Description, error) {
	actual, err := t.actual.Describe(ctx)
	if err != nil {
		return actual, err
	}
	expected, err := t.oracle.Describe(ctx)
	if err == nil && formatFamilies(actual) != formatFamilies(expected) {
		err = newMismatchError("the list of families", formatFamilies(actual), formatFamilies(expected))
	}
	return actual, err
}

func formatFamilies(description hbase.Description) string {
	var families []string
	for _, f := range description.Families {
		families = append(families, fmt.Sprintf("{%s: versions %d, min_versions %d, ttl %ds, keep_deleted_cells %s}",
			f.Name, f.Versions, f.MinVersions, f.TTLSeconds, f.KeepDeletedCells))
	}
	return fmt.Sprint(families)
}

func (t *table) hasRegionSplit(ctx context.Context) bool {
	actual, err := t.actual.Describe(ctx)
	expected, _ := t.oracle.Describe(ctx) // cannot fail
	return err == nil && len(actual.Regions) != len(expected.Regions)
}
