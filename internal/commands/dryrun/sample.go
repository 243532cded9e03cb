package dryrun

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/support/radixsort"
	"github.com/hbrun/hbrun/internal/target"
)

// Limits of the sample of one table.
const (
	MaxSampleRows  = 100_000
	MaxSampleBytes = 64 << 20
	// MaxSampleCells applies to each row.
	MaxSampleCells = 10_000
)

const (
	// A run is the consecutive rows that one scan reads. It ends after maxRunRows rows or maxRunBytes bytes.
	maxRunRows  = 16
	maxRunBytes = MaxSampleBytes / 256
	// concurrentScans limits the load on the cluster.
	concurrentScans = 4
)

// A Sample is a part of the rows of a table on a cluster.
type Sample struct {
	// Rows are in key order, with the newest version of each column.
	Rows []SampledRow
	// IsComplete is true if the table has no other rows.
	IsComplete bool
	// HasRegions is false if the user may not read the table's descriptor.
	HasRegions bool
}

// A SampledRow is one row of a Sample.
type SampledRow struct {
	hbase.Block
	// IsIndependent is false if the row was read only because it follows another sampled row.
	IsIndependent bool
}

// An unreadRange is a key range from which no row has been read.
type unreadRange struct {
	hbase.Region
	// followsRun is true if the range starts directly after a sampled row.
	followsRun bool
}

// A sampler reads a run at the start of each region, and then bisects the rest of the region breadth first. That
// spreads the rows over the keys without a scan of the whole table, and reads all rows of a small table.
type sampler struct {
	table                  target.RowReader
	rowQuery, lastKeyQuery hbase.Query

	mutex     sync.Mutex
	rows      []SampledRow
	byteCount int
	unread    []unreadRange
}

// readSample reads at most maxRows rows, or one row of each region if there are more regions.
func readSample(ctx context.Context, table target.RowReader, regions []hbase.Region, maxRows int) (*Sample, error) {
	rowQuery, rowErr := newSampleQuery(fmt.Sprintf("ColumnPaginationFilter(%d, 0)", MaxSampleCells))
	lastKeyQuery, keyErr := newSampleQuery("FirstKeyOnlyFilter() AND KeyOnlyFilter()")
	if err := errors.Join(rowErr, keyErr); err != nil {
		return nil, err
	}
	s := &sampler{table: table, rowQuery: rowQuery, lastKeyQuery: lastKeyQuery}
	var ranges []unreadRange
	for _, region := range regions {
		ranges = append(ranges, unreadRange{Region: region})
	}
	for len(ranges) > 0 {
		runRows := min(max((maxRows-len(s.rows))/len(ranges), 1), maxRunRows)
		group, groupCtx := errgroup.WithContext(ctx)
		group.SetLimit(concurrentScans)
		for _, keyRange := range ranges {
			group.Go(func() error { return s.sampleRange(groupCtx, keyRange, runRows) })
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		ranges = s.takeRanges(min(maxRows-len(s.rows), (MaxSampleBytes-s.byteCount)/(s.byteCount/max(len(s.rows), 1)+1)))
	}
	slices.SortFunc(s.rows, func(a, b SampledRow) int { return bytes.Compare(a.GetRowKey(), b.GetRowKey()) })
	return &Sample{Rows: s.rows, IsComplete: len(s.unread) == 0}, nil
}

func newSampleQuery(filterText string) (query hbase.Query, err error) {
	query = hbase.Query{Versions: 1, TimeRange: hbase.AllTime, SkipsBlockCache: true}
	query.Filter, err = filter.ParseFilter(filterText)
	return query, err
}

// takeRanges removes evenly spaced items from s.unread, with one full run for each within remainingRows.
func (s *sampler) takeRanges(remainingRows int) (taken []unreadRange) {
	all := slices.SortedFunc(slices.Values(s.unread), func(a, b unreadRange) int { return bytes.Compare(a.Start, b.Start) })
	count := min(len(all), (max(remainingRows, 0)+maxRunRows-1)/maxRunRows)
	s.unread = nil
	for i, keyRange := range all {
		if (i+1)*count/len(all) > i*count/len(all) {
			taken = append(taken, keyRange)
		} else {
			s.unread = append(s.unread, keyRange)
		}
	}
	return taken
}

var errRunFull = errors.New("the run has reached maxRunBytes")

func (s *sampler) sampleRange(ctx context.Context, keyRange unreadRange, runRows int) error {
	var run []SampledRow
	byteCount := 0
	scan := hbase.Scan{Query: s.rowQuery, Start: keyRange.Start, IncludeStart: true, Stop: keyRange.Stop, Limit: runRows}
	_, err := s.table.Scan(ctx, scan, func(rows hbase.Block) error {
		for row := range rows.IterateRows() {
			run = append(run, SampledRow{Block: bytes.Clone(row), IsIndependent: len(run) == 0 && !keyRange.followsRun})
			byteCount += len(row)
			if byteCount >= maxRunBytes {
				return errRunFull
			}
		}
		return nil
	})
	var unread []unreadRange
	if errors.Is(err, errRunFull) || err == nil && len(run) == runRows {
		unread, err = s.bisectRest(ctx, run[len(run)-1].GetRowKey(), keyRange.Stop)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.byteCount > MaxSampleBytes && len(run) > 0 { // Each region still contributes a row.
		firstCell, _ := run[0].SplitFirstCell()
		run, unread = []SampledRow{{bytes.Clone(hbase.Block(firstCell)), run[0].IsIndependent}}, []unreadRange{keyRange}
	}
	s.rows, s.byteCount, s.unread = append(s.rows, run...), s.byteCount+byteCount, append(s.unread, unread...)
	return err
}

// bisectRest divides the rows between the keys after and stop, both exclusive. It first reads the last of them,
// because the keys of a table often occupy a tiny part of the key space.
func (s *sampler) bisectRest(ctx context.Context, after, stop []byte) ([]unreadRange, error) {
	var last []byte
	scan := hbase.Scan{Query: s.lastKeyQuery, Reversed: true, Start: stop, IncludeStart: len(stop) == 0, Stop: after, Limit: 1}
	_, err := s.table.Scan(ctx, scan, func(rows hbase.Block) error {
		if len(rows) > 0 {
			last = bytes.Clone(rows.GetRowKey())
		}
		return nil
	})
	if err != nil || last == nil {
		return nil, err
	}
	next, middle := append(slices.Clip(after), 0), computeMiddleKey(after, last)
	if bytes.Compare(middle, last) > 0 {
		return []unreadRange{{hbase.Region{Start: next, Stop: stop}, true}}, nil
	}
	return []unreadRange{{hbase.Region{Start: next, Stop: middle}, true}, {Region: hbase.Region{Start: middle, Stop: stop}}}, nil
}

// computeMiddleKey returns a key above low that is about halfway to high.
func computeMiddleKey(low, high []byte) []byte {
	length := radixsort.GetCommonPrefixLength(low, high)
	readWord := func(key []byte) uint32 {
		return uint32(binary.BigEndian.Uint16(slices.Concat(key[length:], []byte{0, 0})))
	}
	return binary.BigEndian.AppendUint16(bytes.Clone(low[:length]), uint16((readWord(low)+readWord(high)+1)/2))
}
