package engine

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
)

// A regionScanner reads the rows of one region. As in HBase, a get is a scan of a single row.
type regionScanner struct {
	resolvedTime
	ctx            context.Context
	scan           hbase.Scan
	isSingleRow    bool
	reportsMetrics bool // scannedRowCount is returned to the caller
	chunks         chunkList
	filter         filterEvaluator // nil if the scan has no filter
	hasFilterRow   bool
	stores         []storeScanner
	// essentialStores determine which rows match. joinedStores are read only for those rows.
	essentialStores, joinedStores []*storeScanner
	isDone                        bool

	rowBuffer                         hbase.Block // the result of a get
	lastCellTTL                       int64       // of the last included cell
	scannedRowCount, filteredRowCount int64
	isAfterResult                     bool // the last row that was read had cells to return
	warning                           string
	err                               error // the first error
}

var regionScannerPool = sync.Pool{New: func() any { return new(regionScanner) }}

// acquireRegionScanner takes a scanner from regionScannerPool. The caller must set its ctx.
func acquireRegionScanner(requestTime resolvedTime, scan hbase.Scan) *regionScanner {
	r := regionScannerPool.Get().(*regionScanner)
	r.resolvedTime, r.scan, r.reportsMetrics, r.scannedRowCount, r.warning, r.err = requestTime, scan, false, 0, "", nil
	return r
}

// openRegion requires the table's lock. loadsFamiliesOnDemand is HBase's loadColumnFamiliesOnDemand.
func (r *regionScanner) openRegion(region *region, chunks chunkList, selections []familySelection, loadsFamiliesOnDemand bool) {
	r.chunks, r.isDone, r.filter, r.hasFilterRow, r.isAfterResult = chunks, r.err != nil, nil, false, false
	r.isSingleRow = r.scan.IncludeStart && r.scan.IncludeStop && len(r.scan.Start) > 0 && bytes.Equal(r.scan.Start, r.scan.Stop)
	tree := r.scan.Filter
	if tree != nil {
		r.filter, r.hasFilterRow = r.newEvaluator(tree, r.scan.Reversed), filter.NeedsCompleteRows(tree)
	}
	r.stores = slices.Grow(r.stores[:0], len(selections))[:len(selections)]
	r.essentialStores, r.joinedStores = r.essentialStores[:0], r.joinedStores[:0]
	for i, selection := range selections {
		s := &r.stores[i]
		s.openStore(r, &region.stores[selection.familyIndex], selection.qualifiers)
		if tree == nil || !loadsFamiliesOnDemand || r.scan.LoadsAllFamilies || isFamilyEssential(tree, s.store.name) {
			r.essentialStores = append(r.essentialStores, s)
		} else {
			r.joinedStores = append(r.joinedStores, s)
		}
	}
	if r.scan.Reversed && len(r.joinedStores) > 0 {
		r.setError(&hbase.RequestError{Class: hbase.DoNotRetry, Message: "Reverse scan with loading CFs on demand is not supported"})
	}
}

// snapshotStores lets the scanner continue without the table's lock. It does not see later writes.
func (r *regionScanner) snapshotStores() {
	for i := range r.stores {
		r.stores[i].store = r.stores[i].store.createSnapshot()
	}
}

func (r *regionScanner) getStartKey() cellKey {
	if r.scan.IncludeStart {
		return createFirstOnRow(r.scan.Start)
	}
	return createLastOnRow(r.scan.Start)
}

// setError ends the read. Only the first error is retained.
func (r *regionScanner) setError(err error) {
	r.isDone = true
	if r.err == nil {
		r.err = err
	}
}

func (r *regionScanner) checkContext() {
	if r.ctx.Err() != nil {
		r.setError(context.Cause(r.ctx))
	}
}

// appendNextRow appends the next row to out, or sets isDone and appends nothing.
func (r *regionScanner) appendNextRow(out hbase.Block) hbase.Block {
	for start := len(out); !r.isDone && len(out) == start; {
		first := r.peekCell()
		if isPastStop := r.isPastStop(first); isPastStop || r.isFilterDone() {
			if !isPastStop && !r.isAfterResult { // HBase passes one more row key to the filter
				r.filteredRowCount++
			}
			r.isDone = true
			break
		}
		if r.filter != nil && r.filter.filterRowKey(first) {
			r.skipRow(out, first.row)
		} else {
			out = r.readRow(out, first.row)
		}
		r.isAfterResult = len(out) > start
		if !r.isAfterResult {
			r.filteredRowCount++
		}
		if r.filter != nil {
			r.filter.resetRow()
		}
		r.checkContext()
	}
	return out
}

func (r *regionScanner) isFilterDone() bool { return r.filter != nil && r.filter.filterAllRemaining() }

// peekCell returns the next cell of any essential store, even a delete marker or an unselected column.
func (r *regionScanner) peekCell() (first *cell) {
	for _, s := range r.essentialStores {
		if s.current != nil && (first == nil || applyDirection(bytes.Compare(s.current.row, first.row), r.scan.Reversed) < 0) {
			first = s.current
		}
	}
	return first
}

func (r *regionScanner) isPastStop(c *cell) bool { return c == nil || !r.isWithinStop(c.row) }

func (r *regionScanner) isWithinStop(row []byte) bool {
	if len(r.scan.Stop) == 0 {
		return true
	}
	order := applyDirection(bytes.Compare(row, r.scan.Stop), r.scan.Reversed)
	return order < 0 || order == 0 && r.scan.IncludeStop
}

func (r *regionScanner) mayHaveRowsAfter(row []byte) bool {
	return !r.isSingleRow && r.isWithinStop(row)
}

// skipRow skips a row that filterRowKey rejected. In a forward scan the filter still receives its
// cells, which are appended to scratch and discarded.
func (r *regionScanner) skipRow(scratch hbase.Block, row []byte) {
	if r.filter.filterAllRemaining() {
		r.isDone = true
		return
	}
	r.scannedRowCount++
	for _, s := range r.essentialStores {
		switch {
		case !s.isAtRow(row):
		case r.scan.Reversed:
			s.applySeek(nextRow)
		default:
			s.readRow(scratch, row)
		}
	}
}

func (r *regionScanner) readRow(out hbase.Block, row []byte) hbase.Block {
	start := len(out)
	out = r.readStores(out, r.essentialStores, row)
	r.scannedRowCount++
	if len(out) == start || r.filter == nil {
		return out
	}
	if r.hasFilterRow {
		out = out[:start+len(filterRowCells(out[start:], r.filter))]
	}
	if len(out) > start && r.filter.filterRow() {
		return out[:start]
	}
	return r.readJoinedStores(out, start, row)
}

func (r *regionScanner) readStores(out hbase.Block, stores []*storeScanner, row []byte) hbase.Block {
	for _, s := range stores {
		if !s.isAtRow(row) {
			continue
		}
		out = s.readRow(out, row)
		if s.needsTimingCheck || len(s.store.history.warnings) > 0 {
			r.checkRowTiming(s, row)
		}
	}
	return out
}

// filterRowCells removes, in place, the cells of a complete row that evaluator does not retain.
func filterRowCells(row hbase.Block, evaluator filterEvaluator) hbase.Block {
	retained := row[:0]
	for c := range row.IterateCells() {
		if evaluator.retainsCell(c) {
			retained = retained.AppendCell(c)
		}
	}
	return retained
}

// readJoinedStores adds the non-essential families to the row at out[start:]. HBase counts such a
// row as scanned twice.
func (r *regionScanner) readJoinedStores(out hbase.Block, start int, row []byte) hbase.Block {
	hasRow := false
	for _, s := range r.joinedStores {
		if s.current != nil {
			s.seekToKey(createFirstOnRow(row))
		}
		hasRow = hasRow || s.isAtRow(row)
	}
	if !hasRow {
		return out
	}
	out = r.readStores(out, r.joinedStores, row)
	r.scannedRowCount++
	cells := slices.SortedStableFunc(hbase.Block(bytes.Clone(out[start:])).IterateCells(), func(a, b hbase.Cell) int {
		return bytes.Compare(a.GetFamily(), b.GetFamily())
	})
	out = out[:start]
	for _, c := range cells {
		out = out.AppendCell(c)
	}
	return out
}

// isFamilyEssential reports whether a filter needs family to accept or reject a row.
func isFamilyEssential(tree filter.Filter, family []byte) bool {
	switch f := tree.(type) {
	case *filter.SingleColumnValue:
		return !f.FilterIfMissing || bytes.Equal(f.Family, family)
	case *filter.SingleColumnValueExclude:
		return isFamilyEssential(&f.SingleColumnValue, family)
	case *filter.ColumnValue:
		return bytes.Equal(f.Family, family)
	}
	operands := filter.GetOperands(tree)
	return len(operands) == 0 || slices.ContainsFunc(operands, func(f filter.Filter) bool { return isFamilyEssential(f, family) })
}
