package expect

import (
	"errors"
	"hash/maphash"
	"sync/atomic"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/cellsort"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/diff"
	"github.com/hbrun/hbrun/internal/support/panics"
)

// digestSeed is random, so no data can be made to collide.
var digestSeed = maphash.MakeSeed()

// A digest identifies a multiset of cells, without their timestamps. Two different multisets have
// equal digests with a probability of about 2^-64.
type digest struct{ sum, cellCount uint64 }

func (d *digest) addCell(cell hbase.Cell) {
	type cellHashes struct{ rowAndColumn, value, cellType uint64 }
	d.sum += maphash.Comparable(digestSeed, cellHashes{
		maphash.Bytes(digestSeed, cell.GetRowAndColumn()), maphash.Bytes(digestSeed, cell.GetValue()), uint64(cell.GetType()),
	})
	d.cellCount++
}

// A digestComparer confirms that a scan returned exactly the expected records, without sorting or
// storing them: the actual cells are strictly ordered, and both sides have the same digest. In every
// other case it repeats the comparison with the sorter, from a spool of the same response.
type digestComparer struct {
	records *expectedRecords
	options diff.Options

	// expected and expectedErr are valid after isGenerated is closed.
	expected    digest
	expectedErr error
	isGenerated chan struct{}
	// isAbandoned is set by either side as soon as the digests cannot confirm the result.
	isAbandoned atomic.Bool

	actual   digest
	rowCount int64
	lastKey  []byte
	spool    cellsort.Spool
}

var errDigestAbandoned = errors.New("the digest was abandoned")

// canUseDigest reports whether a passing read usually has one cell for each cell of the records.
func (r *expectedRecords) canUseDigest(options diff.Options) bool {
	const minSize = 500 // sorting fewer records is faster than starting a goroutine
	scan := r.read.Scan
	return scan != nil && len(scan.Requests) == 1 && scan.MergeAfter == 0 && options.ReadLimit == 0 && !options.Match.AllowsExtra() &&
		!r.allowCollisions && !r.source.HasOrder && !r.read.Table.HasTimestamps() && (r.source.Size == 0 || r.source.Size >= minSize)
}

// startDigestComparer generates the records concurrently with the scan.
func (r *expectedRecords) startDigestComparer(options diff.Options) *digestComparer {
	c := &digestComparer{records: r, options: options, isGenerated: make(chan struct{})}
	go func() {
		defer close(c.isGenerated)
		defer panics.RecoverError(&c.expectedErr)
		c.expectedErr = r.streamRecords(c.addRecords)
	}()
	return c
}

func (c *digestComparer) addRecords(cells generators.Cells) error {
	isDigestible := cells.Records.Ranks == nil
	expected := c.expected // a local copy, because the other side writes to the same cache line
	for cell := range cells.Block.IterateCells() {
		isDigestible = isDigestible && cell.GetTimestamp() == hbase.LatestTimestamp
		if c.records.comparesCell(cell) {
			expected.addCell(cell)
		}
	}
	c.expected = expected
	if !isDigestible || c.isAbandoned.Load() {
		return errDigestAbandoned
	}
	return nil
}

func (c *digestComparer) AddRow(key []byte, cells hbase.Block) error {
	isOrdered := c.rowCount == 0 || c.options.KeyOrder(c.lastKey, key) < 0
	var previous hbase.Cell
	for cell := range cells.IterateCells() {
		isOrdered = isOrdered && (previous == nil || hbase.CompareColumns(previous, cell) < 0)
		c.actual.addCell(cell)
		previous = cell
	}
	if !isOrdered {
		c.isAbandoned.Store(true)
	}
	c.rowCount, c.lastKey = c.rowCount+1, append(c.lastKey[:0], key...)
	c.spool.AddRow(cells)
	select {
	case <-c.isGenerated:
		return c.getGenerationError()
	default:
		return nil
	}
}

func (c *digestComparer) getGenerationError() error {
	if c.expectedErr == nil || errors.Is(c.expectedErr, errDigestAbandoned) {
		return nil
	}
	return c.expectedErr
}

func (c *digestComparer) FinishComparison() (*result.Diff, diff.Details, error) {
	<-c.isGenerated
	if err := c.getGenerationError(); err != nil {
		return nil, diff.Details{}, err
	}
	if c.expectedErr == nil && !c.isAbandoned.Load() && c.rowCount > 0 && c.actual == c.expected {
		return &result.Diff{Unit: "row", Expected: c.rowCount, Actual: c.rowCount}, diff.Details{}, nil
	}
	sorted, err := c.records.createComparer(c.options)
	if err == nil {
		err = c.spool.ReplayRows(func(row hbase.Block) error { return sorted.AddRow(row.GetRowKey(), row) })
	}
	if err != nil {
		return nil, diff.Details{}, err
	}
	return sorted.FinishComparison()
}

func (c *digestComparer) releaseResources() {
	c.isAbandoned.Store(true)
	<-c.isGenerated
	_ = c.spool.Close() // the verdict does not depend on the removal of a temporary file
}
