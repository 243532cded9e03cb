package cellsort

import (
	"bytes"
	"cmp"
	"container/heap"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A run returns rows with distinct keys in sorted order, then nil. Each row is valid until the next
// call.
type run func() (hbase.Block, error)

// A runCursor is a run and its current row.
type runCursor struct {
	readRow  run
	runIndex int // cells of a higher index were added later
	row      hbase.Block
	key      []byte
}

func (c *runCursor) advanceRow() (err error) {
	c.row, err = c.readRow()
	if c.row != nil {
		c.key = c.row.GetRowKey()
	}
	return err
}

// A merger performs a k-way merge of runs. It implements heap.Interface over their cursors.
type merger struct {
	cursors       []*runCursor
	reversed      bool
	isTopReturned bool // the previous readRow returned the top cursor's row, so it is not advanced yet
	row           rowBuilder
}

func newMerger(runs []run, reversed bool) (*merger, error) {
	m := &merger{reversed: reversed}
	for runIndex, readRow := range runs {
		c := &runCursor{readRow: readRow, runIndex: runIndex}
		if err := c.advanceRow(); err != nil {
			return nil, err
		}
		if c.row != nil {
			heap.Push(m, c)
		}
	}
	return m, nil
}

func (m *merger) readRow() (hbase.Block, error) {
	if m.isTopReturned {
		m.isTopReturned = false
		if err := m.advanceTop(); err != nil {
			return nil, err
		}
	}
	if len(m.cursors) == 0 {
		return nil, nil
	}
	top := m.cursors[0]
	if !m.hasKey(1, top.key) && !m.hasKey(2, top.key) {
		m.isTopReturned = true
		return top.row, nil
	}
	return m.mergeTopRow()
}

// mergeTopRow merges the cells that several runs contain for the top cursor's row key.
func (m *merger) mergeTopRow() (hbase.Block, error) {
	m.row.resetCells(m.cursors[0].row)
	for {
		if err := m.advanceTop(); err != nil {
			return nil, err
		}
		if !m.hasKey(0, m.row.cells.GetRowKey()) {
			return m.row.buildRow(), nil
		}
		m.row.appendCells(m.cursors[0].row)
	}
}

func (m *merger) hasKey(i int, key []byte) bool {
	return i < len(m.cursors) && bytes.Equal(m.cursors[i].key, key)
}

func (m *merger) advanceTop() error {
	err := m.cursors[0].advanceRow()
	if m.cursors[0].row == nil {
		heap.Pop(m)
	} else {
		heap.Fix(m, 0)
	}
	return err
}

func (m *merger) Len() int      { return len(m.cursors) }
func (m *merger) Swap(i, j int) { m.cursors[i], m.cursors[j] = m.cursors[j], m.cursors[i] }
func (m *merger) Push(c any)    { m.cursors = append(m.cursors, c.(*runCursor)) }

func (m *merger) Less(i, j int) bool {
	a, b := m.cursors[i], m.cursors[j]
	return cmp.Or(compareKeys(a.key, b.key, m.reversed), a.runIndex-b.runIndex) < 0
}

func (m *merger) Pop() any {
	last := m.cursors[len(m.cursors)-1]
	m.cursors = m.cursors[:len(m.cursors)-1]
	return last
}
