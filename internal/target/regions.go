package target

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/support/escape"
)

const (
	// A server selects a split key from the block index of a file, which fails for a small region.
	minServerSplitBytes = 8 << 20
	maxSampledRows      = 100_000
)

// A TableLayout is the state of a table from which a split or a merge is planned.
type TableLayout struct {
	Schema  hbase.Schema
	Regions []hbase.Region // in key order
}

func (l *TableLayout) findRegion(row []byte) int {
	index, _ := slices.BinarySearchFunc(l.Regions, row, func(region hbase.Region, row []byte) int {
		if region.ContainsRow(row) {
			return 0
		}
		return bytes.Compare(region.Start, row)
	})
	return index
}

func (l *TableLayout) newRejection(format string, arguments ...any) error {
	return &hbase.RequestError{Class: hbase.DoNotRetry, Message: "table " + l.Schema.Name + " " + fmt.Sprintf(format, arguments...)}
}

// PlanSplit returns the index of the region to split, and the split key, which is row unless that is
// empty. It then selects the largest region, and returns no key, so that the server selects one. If all
// regions are small, it selects the median row of the region with the most rows instead, which is the same
// on every target. getSizes returns the size of each region in bytes.
func (l *TableLayout) PlanSplit(ctx context.Context, table RowReader, row []byte, getSizes func() ([]int64, error)) (index int, splitRow []byte, _ error) {
	if err := l.Schema.CheckSplittable(); err != nil {
		return 0, nil, err
	}
	if len(row) > 0 {
		index = l.findRegion(row)
		if bytes.Equal(l.Regions[index].Start, row) {
			return 0, nil, l.newRejection("is already split at row '%s'", escape.FormatBinary(row))
		}
		return index, row, nil
	}
	sizes, err := getSizes()
	if err != nil {
		return 0, nil, err
	}
	if maxSize := slices.Max(sizes); maxSize >= minServerSplitBytes || l.Schema.HasPrefixSplitPolicy() {
		return slices.Index(sizes, maxSize), nil, nil
	}
	return l.findMedianRow(ctx, table)
}

func (l *TableLayout) findMedianRow(ctx context.Context, table RowReader) (index int, _ []byte, _ error) {
	keysOnly, err := filter.ParseFilter("FirstKeyOnlyFilter() AND KeyOnlyFilter()")
	if err != nil {
		return 0, nil, err
	}
	keysByRegion := make([][][]byte, len(l.Regions))
	scan := hbase.Scan{Versions: 1, TimeRange: hbase.AllTime, Filter: keysOnly, SkipsBlockCache: true, IncludeStart: true, Limit: maxSampledRows}
	_, err = table.Scan(ctx, scan, func(rows hbase.Block) error {
		for row := range rows.IterateRows() {
			i := l.findRegion(row.GetRowKey())
			keysByRegion[i] = append(keysByRegion[i], row.GetRowKey())
			if len(keysByRegion[i]) > len(keysByRegion[index]) {
				index = i
			}
		}
		return nil
	})
	switch keys := keysByRegion[index]; {
	case err != nil:
		return 0, nil, err
	case len(keys) < 2:
		return 0, nil, l.newRejection("has no region with at least 2 rows to split between; specify the split key with row")
	default:
		return index, keys[len(keys)/2], nil
	}
}

// PlanMerge returns the index of the upper of two adjacent regions. It is the region that contains row,
// so that a merge reverts a split at the same row, or the second region if the first one contains it.
func (l *TableLayout) PlanMerge(row []byte) (upperIndex int, _ error) {
	if len(l.Regions) < 2 {
		return 0, l.newRejection("has 1 region, and a merge requires at least 2")
	}
	return max(1, l.findRegion(row)), l.Schema.CheckMergeable()
}
