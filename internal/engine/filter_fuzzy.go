package engine

import (
	"bytes"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase/filter"
)

type fuzzyRowFilter struct {
	baseFilter
	scanner  *regionScanner
	keys     []filter.FuzzyKey
	reversed bool
	// nextRows contains, for each key, the next row that can match it, or nil if there is none.
	nextRows              [][]byte
	isRowRejected, isDone bool
}

func (f *fuzzyRowFilter) filterAllRemaining() bool { return f.isDone }
func (f *fuzzyRowFilter) filterRowKey(*cell) bool  { return f.isDone }
func (f *fuzzyRowFilter) filterRow() bool          { return f.isRowRejected }
func (f *fuzzyRowFilter) resetRow()                { f.isRowRejected = false }

func (f *fuzzyRowFilter) filterCell(c *cell) matchCode {
	if slices.ContainsFunc(f.keys, func(key filter.FuzzyKey) bool { return findFuzzyMismatch(key, c.row) < 0 }) {
		return includeCell
	}
	f.isRowRejected = true
	return seekUsingHint
}

// findFuzzyMismatch returns the index of the first fixed byte of key that differs in row, or -1.
// Bytes beyond the end of row are not compared.
func findFuzzyMismatch(key filter.FuzzyKey, row []byte) int {
	for i := range min(len(row), len(key.Key)) {
		if key.Mask[i] == 0 && row[i] != key.Key[i] {
			return i
		}
	}
	return -1
}

func (f *fuzzyRowFilter) getNextCellHint(c *cell) (seekHint, bool) {
	isAfter := func(a, b []byte) bool { return applyDirection(bytes.Compare(a, b), f.reversed) > 0 }
	isFirstCall := f.nextRows == nil
	if isFirstCall {
		f.nextRows = make([][]byte, len(f.keys))
	}
	var nearestRow []byte
	for i, row := range f.nextRows {
		if isFirstCall || row != nil && !isAfter(row, c.row) {
			row = f.computeNextRow(f.keys[i], c.row)
			f.nextRows[i] = row
			if !isFirstCall && row != nil && !isAfter(row, c.row) {
				f.scanner.setError(newHBaseBugError("this FuzzyRowFilter in a reversed scan", "loops forever", "scan forward"))
			}
		}
		if row != nil && (nearestRow == nil || isAfter(nearestRow, row)) {
			nearestRow = row
		}
	}
	f.isDone = f.isDone || nearestRow == nil
	return seekHint{row: nearestRow}, nearestRow != nil
}

// computeNextRow returns the seek target for the first match of key after row, or nil if there is
// none. row must not match key.
func (f *fuzzyRowFilter) computeNextRow(key filter.FuzzyKey, row []byte) []byte {
	mismatchIndex := findFuzzyMismatch(key, row)
	next := bytes.Clone(key.Key[:bytes.LastIndexByte(key.Mask, 0)+1])
	increment, lastByteValue := byte(1), byte(0xFF)
	if f.reversed {
		// This also replaces fixed 0x00 bytes, which HBase does not distinguish from wildcards here.
		next, increment, lastByteValue = bytes.ReplaceAll(next, []byte{0}, []byte{0xFF}), 0xFF, 0
	}
	carryIndex := -1 // of the last wildcard before mismatchIndex that can be incremented
	for i := range mismatchIndex {
		if key.Mask[i] == 1 {
			next[i] = row[i]
			if row[i] != lastByteValue {
				carryIndex = i
			}
		}
	}
	if applyDirection(int(row[mismatchIndex])-int(key.Key[mismatchIndex]), f.reversed) > 0 {
		if carryIndex < 0 {
			return nil
		}
		for i := carryIndex; i < mismatchIndex; i++ {
			next[i] += increment * key.Mask[i] // the wildcards after carryIndex overflow
		}
	}
	if f.reversed {
		return incrementPrefix(next)
	}
	return next
}
