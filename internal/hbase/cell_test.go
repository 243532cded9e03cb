package hbase

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func newCell(row, column string, timestamp int64, cellType CellType) Cell {
	family, qualifier, _ := strings.Cut(column, ":")
	cell, _ := Block(nil).AppendKeyValue([]byte(row), []byte(family), []byte(qualifier), timestamp, cellType, []byte("value")).SplitFirstCell()
	return cell
}

func TestCellUsesKeyValueEncoding(t *testing.T) {
	cell := newCell("row", "f:q", 1, TypePut)
	cell.SetTimestamp(258)
	const key = "\x00\x03row\x01fq\x00\x00\x00\x00\x00\x00\x01\x02\x04"
	if expected := "\x00\x00\x00\x11\x00\x00\x00\x05" + key + "value"; string(cell) != expected || string(cell.GetKey()) != key {
		t.Errorf("actual cell %q with key %q, expected %q with key %q", cell, cell.GetKey(), expected, key)
	}
	actual := fmt.Sprintf("%s %s %s %s %d %d %s",
		cell.GetRow(), cell.GetFamily(), cell.GetQualifier(), cell.GetColumnName(), cell.GetTimestamp(), cell.GetType(), cell.GetValue())
	if expected := "row f q f:q 258 4 value"; actual != expected {
		t.Errorf("actual fields %q, expected %q", actual, expected)
	}
}

func TestCompareInRowMatchesHBaseOrder(t *testing.T) {
	ascending := []Cell{
		newCell("r", "f:", 1, TypeDeleteFamily),
		newCell("r", "f:", 1, TypePut),
		newCell("r", "f:a", LatestTimestamp, TypePut),
		newCell("r", "f:a", 2, TypeDeleteColumn),
		newCell("r", "f:a", 2, TypeDeleteVersion),
		newCell("r", "f:a", 2, TypePut),
		newCell("r", "f:\xFF", 2, TypePut),
		newCell("r", "f0:", 2, TypePut), // as strings, "f0:" < "f:"
		newCell("r", "fa:", 2, TypePut),
	}
	for i, a := range ascending {
		for j, b := range ascending {
			if actual, expected := CompareInRow(a, b), cmp.Compare(i, j); actual != expected {
				t.Errorf("CompareInRow(cell %d, cell %d) = %d, expected %d", i, j, actual, expected)
			}
			if actual, expected := IsSameColumn(a, b), a.GetColumnName() == b.GetColumnName(); actual != expected {
				t.Errorf("IsSameColumn(cell %d, cell %d) = %t, expected %t", i, j, actual, expected)
			}
		}
	}
}

func TestIterateRowsGroupsAdjacentCells(t *testing.T) {
	var block Block
	longestKey := strings.Repeat("k", MaxRowLength)
	for _, row := range []string{"a", "a", "ab", longestKey, "a"} {
		block = block.AppendCell(newCell(row, "f:q", 1, TypePut))
	}
	original := string(block)
	var keys []string
	var cellCounts []int
	for row := range block.IterateRows() {
		keys, cellCounts = append(keys, string(row.GetRowKey())), append(cellCounts, len(slices.Collect(row.IterateCells())))
		_ = append(row, "must not overwrite the next row"...)
	}
	if !slices.Equal(keys, []string{"a", "ab", longestKey, "a"}) || !slices.Equal(cellCounts, []int{2, 1, 1, 1}) {
		t.Errorf("actual keys %.8q with cell counts %v, expected a, ab, kk..., a with [2 1 1 1]", keys, cellCounts)
	}
	if string(block) != original {
		t.Error("appending to a row modified the block")
	}
}
