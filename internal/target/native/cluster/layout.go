package cluster

import (
	"bytes"
	"fmt"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// A Region is a region of a table and its last known server.
type Region struct {
	protocol.RegionInfo
	Specifier protocol.RegionSpecifier
	Server    protocol.ServerName // zero while the region is unassigned
	isStale   atomic.Bool         // a request has failed in a way that suggests another server
}

// A Layout is an immutable snapshot of a table's regions, in key order.
type Layout struct {
	table   hbase.TableName
	Regions []*Region
}

// A Position is a row, or the keys immediately below it.
type Position struct {
	Row []byte
	// IsBefore selects the keys below Row. An empty Row then means the end of the table.
	IsBefore bool
}

// findRegion returns the region that contains position, or nil.
func (l *Layout) findRegion(position Position) *Region {
	row := position.Row
	if position.IsBefore {
		region := l.findLastRegion(func(start []byte) bool { return len(row) == 0 || bytes.Compare(start, row) < 0 })
		if region != nil && (len(region.Stop) == 0 || len(row) > 0 && bytes.Compare(row, region.Stop) <= 0) {
			return region
		}
		return nil
	}
	region := l.findLastRegion(func(start []byte) bool { return bytes.Compare(start, row) <= 0 })
	if region != nil && (len(region.Stop) == 0 || bytes.Compare(row, region.Stop) < 0) {
		return region
	}
	return nil
}

// findLastRegion returns the last region whose start key satisfies predicate, or nil.
func (l *Layout) findLastRegion(predicate func(start []byte) bool) *Region {
	count := sort.Search(len(l.Regions), func(i int) bool { return !predicate(l.Regions[i].Start) })
	if count == 0 {
		return nil
	}
	return l.Regions[count-1]
}

// findAssignedRegion returns a TransientError unless an assigned region contains position.
func (l *Layout) findAssignedRegion(position Position) (*Region, error) {
	region := l.findRegion(position)
	if region == nil || region.Server.Address == "" {
		return nil, TransientError(fmt.Sprintf("no assigned region contains row '%s' of table %s", escape.FormatBinary(position.Row), l.table))
	}
	return region, nil
}

// replaceRegion returns a layout with replacements instead of region, or nil unless they cover exactly its keys.
func (l *Layout) replaceRegion(region *Region, replacements []*Region) *Layout {
	start := region.Start
	for i, replacement := range replacements {
		if !bytes.Equal(replacement.Start, start) || i > 0 && len(start) == 0 {
			return nil
		}
		start = replacement.Stop
	}
	if len(replacements) == 0 || !bytes.Equal(start, region.Stop) {
		return nil
	}
	index := slices.Index(l.Regions, region)
	return &Layout{table: l.table, Regions: slices.Concat(l.Regions[:index], replacements, l.Regions[index+1:])}
}

// ListKeyRanges returns the key range of each region, or a TransientError if they have a gap or overlap.
func (l *Layout) ListKeyRanges() ([]hbase.Region, error) {
	var ranges []hbase.Region
	var previousStop []byte
	for i, region := range l.Regions {
		if !bytes.Equal(region.Start, previousStop) || (len(region.Stop) == 0) != (i == len(l.Regions)-1) {
			return nil, TransientError(fmt.Sprintf("the regions of table %s are not contiguous at key '%s'", l.table, escape.FormatBinary(previousStop)))
		}
		ranges, previousStop = append(ranges, region.Region), region.Stop
	}
	return ranges, nil
}

// buildLayout converts the result of protocol.NewMetaScan.
func buildLayout(table hbase.TableName, metaRows hbase.Block) (*Layout, error) {
	if len(metaRows) == 0 {
		return nil, NewTableNotFoundError(table)
	}
	regions, err := decodeRegions(table, metaRows)
	switch {
	case err != nil:
		return nil, err
	case len(regions) == 0:
		return nil, TransientError(fmt.Sprintf("table %s has no regions", table))
	}
	return &Layout{table: table, Regions: regions}, nil
}

// decodeRegions returns the online regions of metaRows in key order, or an error if they show that table is disabled.
func decodeRegions(table hbase.TableName, metaRows hbase.Block) (regions []*Region, _ error) {
	for cells := range metaRows.IterateRows() {
		row, err := protocol.DecodeMetaRow(cells)
		switch {
		case err != nil:
			return nil, err
		case row.TableState == hbase2pb.TableState_DISABLED, row.TableState == hbase2pb.TableState_DISABLING:
			return nil, fmt.Errorf("table %s is disabled", table)
		case row.Region != nil && !row.Region.IsOffline && !row.Region.IsSplit:
			regions = append(regions, &Region{RegionInfo: *row.Region, Specifier: protocol.RegionSpecifier{Name: row.Key}, Server: row.Server})
		}
	}
	slices.SortStableFunc(regions, func(a, b *Region) int { return bytes.Compare(a.Start, b.Start) })
	return regions, nil
}

// NewTableNotFoundError reports that table does not exist.
func NewTableNotFoundError(table hbase.TableName) error {
	return fmt.Errorf("table %s %w", table, hbase.ErrTableMissing)
}
