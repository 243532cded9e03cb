package analyze

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/hbrun/hbrun/internal/commands/dryrun"
	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/internal/support/radixsort"
)

// addStoredRows adds each row of the table's sample as one write, in the order of the rows' timestamps.
func (a *tableAnalysis) addStoredRows() *analysis.Sample {
	rows, access := a.sample.Rows, action.Access{Table: a.table, Pos: a.getRowkeyPos(a.table.Name.Pos)}
	summary := &analysis.Sample{RowCount: int64(len(rows)), IsComplete: a.sample.IsComplete}
	// The checks of a writeLog require that all its samples have parts, or none.
	decoded, opaque := &writeLog{Access: access}, &writeLog{Access: access}
	for _, index := range sortByCreation(rows) {
		key := rows[index].GetRowKey()
		s := &sample{ordinal: a.writeCount, key: key, pos: access.Pos}
		if index+1 < len(rows) {
			s.sharedPrefixLength = radixsort.GetCommonPrefixLength(key, rows[index+1].GetRowKey())
		}
		w := opaque
		if shape, fields, _ := a.decoder.DecodeRow(rows[index].Block); a.setDecodedRecord(s, shape, fields) {
			w = decoded
		}
		a.writeCount++
		w.writeCount++
		a.writesByRegion[a.splitPoints.findRegion(key)]++
		// The consecutive rows of a partial sample would look like a cluster of writes.
		if a.sample.IsComplete || rows[index].IsIndependent {
			w.samples = append(w.samples, s)
		} else {
			w.outliers = append(w.outliers, s)
		}
	}
	for _, w := range []*writeLog{decoded, opaque} {
		if w.writeCount > 0 {
			a.writeLogs = append(a.writeLogs, w)
		}
	}
	if a.table.Spec.Rowkey != nil {
		summary.UndecodedCount = opaque.writeCount
	}
	return summary
}

// sortByCreation returns the indexes of rows by their oldest timestamp. Rows with equal timestamps are shuffled,
// because their key order says nothing about their write order.
func sortByCreation(rows []dryrun.SampledRow) []int {
	indexes, timestamps := make([]int, len(rows)), make([]int64, len(rows))
	for i, row := range rows {
		indexes[i], timestamps[i] = i, hbase.LatestTimestamp
		for cell := range row.IterateCells() {
			timestamps[i] = min(timestamps[i], cell.GetTimestamp())
		}
	}
	slices.SortFunc(indexes, func(a, b int) int {
		return cmp.Or(cmp.Compare(timestamps[a], timestamps[b]), cmp.Compare(hashInteger(int64(a)), hashInteger(int64(b))))
	})
	return indexes
}

// setDecodedRecord reports whether the table's rowkey produces the key of s from the decoded fields, and
// sets the record of s if it does.
func (a *tableAnalysis) setDecodedRecord(s *sample, shape *value.Shape, fields []value.Value) bool {
	if shape == nil {
		return false
	}
	parts, err := a.table.BuildKeyParts(a.env, shape, fields)
	var key []byte
	for _, part := range parts {
		key = append(key, part.Bytes...)
	}
	if err != nil || !bytes.Equal(key, s.key) {
		return false
	}
	s.record, s.isDecoded = record{shape, fields, parts}, true
	return true
}
