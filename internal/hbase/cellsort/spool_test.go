package cellsort

import (
	"bytes"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

func fillSpool(t *testing.T, rowCount int) (*Spool, hbase.Block) {
	spool := &Spool{}
	t.Cleanup(func() { _ = spool.Close() })
	var rows hbase.Block
	for i := range rowCount {
		start := len(rows)
		rows = rows.AppendKeyValue(fmt.Append(nil, rowCount-i), []byte("d"), nil, 1, hbase.TypePut, make([]byte, i%300))
		spool.AddRow(rows[start:])
	}
	return spool, rows
}

func TestSpoolReplaysRowsInInsertionOrder(t *testing.T) {
	for _, rowCount := range []int{0, 3, 20_000} {
		spool, expected := fillSpool(t, rowCount)
		var actual hbase.Block
		actualCount := 0
		err := spool.ReplayRows(func(row hbase.Block) error {
			actual, actualCount = append(actual, row...), actualCount+1
			return nil
		})
		if err != nil || actualCount != rowCount || !bytes.Equal(actual, expected) {
			t.Errorf("replayed %d rows of %d bytes, expected %d of %d (%v)", actualCount, len(actual), rowCount, len(expected), err)
		}
	}
}

func TestSpoolReportsWriteErrorOnReplay(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	spool, _ := fillSpool(t, 20_000)
	errtest.AssertErrorContains(t, spool.ReplayRows(func(hbase.Block) error { return nil }), "TMPDIR")
}
