package engine

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
)

const (
	longSize = 8
	// ttlTagSize counts toward the size limit of an incremented or appended cell.
	ttlTagSize = 13
	// maxRetainedStagedCells limits the capacity of Table.stagedCells between transactions.
	maxRetainedStagedCells = 1 << 14
	// notOrdered is below every valid timestamp.
	notOrdered = -1
)

type stagedCell struct {
	encoded        hbase.Cell
	store          *store
	timestamp, ttl int64
	// A timestamp above maxOrderedTimestamp is explicit or derived from an explicit one, and the
	// table's writeOrder does not record it.
	maxOrderedTimestamp int64
}

func (t *Table) discardStagedCells(retainedCount int) {
	clear(t.stagedCells[retainedCount:])
	t.stagedCells = t.stagedCells[:retainedCount]
	if retainedCount == 0 && cap(t.stagedCells) > maxRetainedStagedCells {
		t.stagedCells = nil
	}
}

// removeReplacedCells retains only the last of the staged cells that have the same key. HBase gives them
// one sequence ID, so an earlier one does not reappear when the last one expires. That requires different TTLs.
func (t *Table) removeReplacedCells() {
	cells := t.stagedCells
	if !slices.ContainsFunc(cells, func(c stagedCell) bool { return c.ttl != cells[0].ttl }) {
		return
	}
	type stagedKey struct {
		store          *store
		row, qualifier string
		timestamp      int64
		cellType       hbase.CellType
	}
	isStaged := map[stagedKey]bool{}
	for i, c := range slices.Backward(cells) {
		key := stagedKey{c.store, string(c.encoded.GetRow()), string(c.encoded.GetQualifier()), c.timestamp, c.encoded.GetType()}
		if isStaged[key] {
			cells[i].store = nil
		}
		isStaged[key] = true
	}
	t.stagedCells = slices.DeleteFunc(cells, func(c stagedCell) bool { return c.store == nil })
}

// readRow gives every returned cell the cell TTL of the last one. timeRange may be nil.
func (tx *transaction) readRow(row []byte, query hbase.Query, timeRange *hbase.TimeRange) ([]cell, error) {
	query.TimeRange = *cmp.Or(timeRange, &hbase.AllTime)
	selections, err := tx.table.selectColumns(query)
	if err != nil {
		return nil, err
	}
	tx.table.sortPendingRuns()
	r := acquireRegionScanner(tx.resolvedTime, hbase.Scan{Query: query})
	defer regionScannerPool.Put(r)
	r.ctx = tx.ctx
	var cells []cell
	for encoded := range hbase.Block(bytes.Clone(tx.table.getRow(r, row, selections, false))).IterateCells() {
		cells = append(cells, cell{encoded: encoded, timestamp: encoded.GetTimestamp(), ttl: r.lastCellTTL})
	}
	tx.result.Warning = cmp.Or(tx.result.Warning, r.warning)
	return cells, r.err
}

// readVersion returns the version at rank, where 1 is the newest, of the column that key has. It
// returns nil if there is none.
func (tx *transaction) readVersion(key hbase.Cell, rank int, timeRange *hbase.TimeRange) (*cell, error) {
	family, qualifier := key.GetColumn()
	cells, err := tx.readRow(key.GetRow(), hbase.Query{Columns: []hbase.Column{{Family: family, Qualifier: qualifier}}, Versions: rank}, timeRange)
	if err != nil || len(cells) < rank {
		return nil, err
	}
	return &cells[rank-1], nil
}

func (tx *transaction) evaluateCheck(mutations []hbase.Mutation, check *hbase.Check) (bool, error) {
	row := mutations[0].Row
	if i := slices.IndexFunc(mutations, func(m hbase.Mutation) bool { return !bytes.Equal(m.Row, row) }); i >= 0 {
		return false, hbase.NewRequestError(hbase.DoNotRetry, "the row of mutation %d differs from the row of the condition", i)
	}
	query := hbase.Query{Versions: 1, Filter: check.Filter}
	if check.Filter == nil {
		query.Columns = []hbase.Column{{Family: check.Family, Qualifier: check.Qualifier}}
	}
	cells, err := tx.readRow(row, query, check.TimeRange)
	err = cmp.Or(err, tx.validateMutation(&mutations[0]))
	if err != nil || len(cells) == 0 {
		return err == nil && check.Filter == nil && check.MatchesValue(nil), err
	}
	tx.checkedTimestamp = cells[0].timestamp
	return check.Filter != nil || check.MatchesValue(cells[0].encoded), nil
}

// stageMutation appends the cells to write to the table's stagedCells.
func (tx *transaction) stageMutation(mutation *hbase.Mutation) error {
	t, cells := tx.table, mutation.Cells
	if mutation.Kind == hbase.Delete && len(cells) == 0 {
		for _, f := range t.families {
			cells = cells.AppendKeyValue(mutation.Row, f.name, nil, mutation.Timestamp, hbase.TypeDeleteFamily, nil)
		}
	}
	r, start, times := tx.region, len(t.stagedCells), tx.assignTimestamps(mutation)
	if r == nil {
		r = t.regions.Load().findRegion(mutation.Row)
	}
	for encoded := range cells.IterateCells() {
		familyIndex, err := t.findFamilyIndex(encoded.GetFamily())
		if err != nil {
			return err
		}
		staged := stagedCell{encoded, &r.stores[familyIndex], encoded.GetTimestamp(), mutation.TTL.Milliseconds(), notOrdered}
		if staged.timestamp == hbase.LatestTimestamp {
			staged.timestamp, staged.maxOrderedTimestamp = times.put, times.maxOrdered
			if encoded.GetType() != hbase.TypePut {
				staged.timestamp = times.marker
			}
		}
		t.stagedCells = append(t.stagedCells, staged)
	}
	switch staged := t.stagedCells[start:]; {
	case mutation.Kind == hbase.Delete:
		return tx.resolveLatestVersionMarkers(staged)
	case mutation.Kind.ReturnsCells():
		return tx.applyDeltas(mutation, staged, times)
	case times.latestPut > times.put:
		return tx.raiseToCurrentVersions(staged, times.latestPut)
	}
	return nil
}

// resolveLatestVersionMarkers gives each marker for the latest version the timestamp of that version.
// A second marker for the same column deletes the second newest version, and so on.
func (tx *transaction) resolveLatestVersionMarkers(markers []stagedCell) error {
	markerCounts := map[string]int{}
	for i := range markers {
		marker := &markers[i]
		if marker.encoded.GetType() != hbase.TypeDeleteVersion || marker.encoded.GetTimestamp() != hbase.LatestTimestamp {
			continue
		}
		column := marker.encoded.GetColumnName()
		markerCounts[column]++
		version, err := tx.readVersion(marker.encoded, markerCounts[column], nil)
		if err != nil {
			return err
		}
		if version != nil {
			marker.timestamp = version.timestamp
		}
	}
	return nil
}

// applyDeltas replaces each staged delta with the incremented or appended cell.
func (tx *transaction) applyDeltas(mutation *hbase.Mutation, deltas []stagedCell, times assignedTimestamps) error {
	slices.SortStableFunc(deltas, func(a, b stagedCell) int { return hbase.CompareInRow(a.encoded, b.encoded) })
	var cells hbase.Block
	for i := range deltas {
		staged := &deltas[i]
		current, err := tx.readVersion(staged.encoded, 1, mutation.TimeRange)
		if err != nil {
			return err
		}
		value, err := computeValue(mutation.Kind, staged.encoded.GetValue(), current)
		if err != nil {
			return err
		}
		if current != nil {
			staged.timestamp, staged.maxOrderedTimestamp = max(current.timestamp+1, times.put), times.maxOrdered
			staged.ttl = cmp.Or(staged.ttl, current.ttl)
		}
		start := len(cells)
		family, qualifier := staged.encoded.GetColumn()
		cells = cells.AppendKeyValue(mutation.Row, family, qualifier, staged.timestamp, hbase.TypePut, value)
		staged.encoded, _ = cells[start:].SplitFirstCell()
		tagSize := 0
		if staged.ttl != 0 {
			tagSize = ttlTagSize
		}
		if err := tx.table.checkCellSize(staged.encoded, tagSize); err != nil {
			return err
		}
	}
	switch {
	case mutation.OmitsResult:
	case mutation.ReturnsTags:
		for _, staged := range deltas {
			tx.result.Cells = tx.result.Cells.AppendCell(staged.encoded).AppendTTLTag(len(tx.result.Cells), staged.ttl)
		}
	case tx.result.Cells == nil:
		tx.result.Cells = cells
	default:
		tx.result.Cells = append(tx.result.Cells, cells...)
	}
	return nil
}

func computeValue(kind hbase.MutationKind, delta []byte, current *cell) ([]byte, error) {
	switch {
	case kind == hbase.Append && current != nil:
		return slices.Concat(current.encoded.GetValue(), delta), nil
	case kind == hbase.Append:
		return delta, nil
	}
	sum, err := decodeCounter(delta)
	if err == nil && current != nil {
		var stored uint64
		stored, err = decodeCounter(current.encoded.GetValue())
		sum += stored
	}
	return binary.BigEndian.AppendUint64(nil, sum), err
}

func decodeCounter(value []byte) (uint64, error) {
	if len(value) != longSize {
		return 0, hbase.NewRequestError(hbase.DoNotRetry, "Field is not a long, it's %d bytes wide", len(value))
	}
	return binary.BigEndian.Uint64(value), nil
}
