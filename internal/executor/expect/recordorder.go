package expect

import (
	"bytes"
	"slices"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result/diff"
)

// collectRows returns all rows in the expected order, if that is not the order of their keys.
func (r *expectedRecords) collectRows() ([]diff.Row, error) {
	var rows []diff.Row
	for {
		row, err := r.readRow()
		if err != nil {
			return nil, err
		}
		if row == nil {
			break
		}
		if err := r.budget.AddItem(len(row)); err != nil {
			return nil, err
		}
		row = bytes.Clone(row)
		rows = append(rows, diff.Row{Key: row.GetRowKey(), Cells: row})
	}
	switch {
	case r.rankedKeys != nil:
		return arrangeRows(rows, r.rankedKeys, false), nil
	case r.read.Scan == nil && len(rows) == 1 && len(r.read.Keys) == 1:
		return rows, nil
	case r.read.Scan == nil:
		requested := make([]diff.Row, len(r.read.Keys))
		for i, key := range r.read.Keys {
			requested[i] = diff.Row{Key: key, Rank: int64(i)}
		}
		return arrangeRows(rows, requested, true), nil
	}
	compareKeys := r.read.Scan.CompareKeys
	slices.SortStableFunc(rows, func(a, b diff.Row) int { return compareKeys(a.Key, b.Key) })
	for i := 1; i < len(rows); i++ {
		rows[i].Rank = rows[i-1].Rank
		if compareKeys(rows[i-1].Key, rows[i].Key) != 0 {
			rows[i].Rank++
		}
	}
	return rows, nil
}

// arrangeRows sorts rows by the position of their keys in order, and appends the rows whose keys are
// not in it. A repeated key gets its row at its first position, or at all if allowRepeats is true.
func arrangeRows(rows, order []diff.Row, allowRepeats bool) []diff.Row {
	indexes := make(map[string]int, len(rows))
	for i, row := range rows {
		indexes[value.NewBytes(row.Key).GetText()] = i // does not copy the key
	}
	isArranged := make([]bool, len(rows))
	arranged := order[:0]
	for _, entry := range order {
		if i, found := indexes[string(entry.Key)]; found && (allowRepeats || !isArranged[i]) {
			entry.Cells, isArranged[i] = rows[i].Cells, true
			arranged = append(arranged, entry)
		}
	}
	lastRank := int64(0)
	if len(arranged) > 0 {
		lastRank = arranged[len(arranged)-1].Rank
	}
	for i, row := range rows {
		if !isArranged[i] {
			row.Rank = lastRank + 1
			arranged = append(arranged, row)
		}
	}
	return arranged
}
