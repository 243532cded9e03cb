package engine

import (
	"fmt"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
)

// createFlushedTable returns a table with fileCount files. Each has 10 rows of one 426-byte cell.
func createFlushedTable(t *testing.T, schema hbase.Schema, fileCount int) *Table {
	table, err := NewEngine(Options{}).CreateTable(hbase.ParseTableName("t"), schema)
	requireNoError(t, err)
	for range fileCount {
		for i := range 10 {
			row := fmt.Appendf(nil, "row%d", i)
			cells := hbase.Block(nil).AppendKeyValue(row, []byte("f"), []byte("q"), 1, hbase.TypePut, make([]byte, 400))
			_, err := table.Mutate(t.Context(), hbase.Mutation{Row: row, Cells: cells, Timestamp: hbase.LatestTimestamp}, RequestTime{Now: time.Now})
			requireNoError(t, err)
		}
		requireNoError(t, table.Flush(RequestTime{Now: time.Now}))
	}
	return table
}

func TestMinorCompactionUsesThresholdOfFamilyThenTable(t *testing.T) {
	const key = "hbase.hstore.compaction.min"
	for _, test := range []struct {
		tableAttributes, familyConfig map[string]string
		expectedFileCount             int
	}{{nil, nil, 1}, {map[string]string{key: "5"}, nil, 3}, {map[string]string{key: "5"}, map[string]string{key: "2"}, 1}} {
		family := hbase.NewFamily("f")
		family.Config = test.familyConfig
		table := createFlushedTable(t, hbase.Schema{Families: []hbase.Family{family}, Attributes: test.tableAttributes}, 3)
		requireNoError(t, table.CompactStores(StoreSelector{}, false, RequestTime{Now: time.Now}))
		if actual := len(table.ListRegionStats()[0].Stores[0].FileIDs); actual != test.expectedFileCount {
			t.Errorf("%+v: the file count is %d", test, actual)
		}
	}
}

func TestSplitWithoutKeyStartsAtMiddleBlock(t *testing.T) {
	family := hbase.NewFamily("f")
	family.BlockSize = 1024 // 3 cells, so the blocks start at row0, row3, row6 and row9
	table := createFlushedTable(t, hbase.Schema{Families: []hbase.Family{family}}, 1)
	requireNoError(t, table.SplitRegion(table.ListRegions()[0].ID, nil, RequestTime{Now: time.Now}))
	if actual := string(table.ListRegions()[1].Start); actual != "row6" {
		t.Errorf("the split key is %q, expected row6", actual)
	}
}
