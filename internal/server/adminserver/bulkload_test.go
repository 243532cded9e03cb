package adminserver

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/hfile"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
	"github.com/hbrun/hbrun/internal/server/backend"
)

func (f *fixture) writeHFile(cells ...hbase.Block) (path string) {
	file, err := os.Create(filepath.Join(f.t.TempDir(), "hfile"))
	requireNoError(f.t, err)
	writer := hfile.NewWriter(file, hbase.Family{BlockSize: 1}, "")
	for cell := range slices.Concat(cells...).IterateCells() {
		requireNoError(f.t, writer.AppendCell(cell))
	}
	requireNoError(f.t, writer.Finish())
	requireNoError(f.t, file.Close())
	return file.Name()
}

func formatFileField(family, uri string) string {
	return fmt.Sprintf("family_path {family: %q path: %q} ", family, uri)
}

func TestBulkLoadIsAtomicAndRetainsLocalFiles(t *testing.T) {
	runOnBothServers(t, func(f *fixture) {
		f.createTable("m")
		region := f.formatRegionFields(false)[0]
		path := f.writeHFile(newCell("a", "1"), newCell("b", "2"))
		request := region + formatFileField("f", "file:"+path) + fmt.Sprintf("bulk_token: %q ", "file:"+f.t.TempDir())
		spanningFile := formatFileField("f", "file://"+f.writeHFile(newCell("c", "3"), newCell("m", "4")))
		expectEqual(f, "loaded, with a file that spans regions", callAndDecode[hbase2pb.BoolResponse](f, "BulkLoadHFile", request+spanningFile).GetValue(), false)
		expectEqual(f, "the file count", f.countStoreFiles(region), 0)
		expectEqual(f, "loaded", callAndDecode[hbase2pb.BoolResponse](f, "BulkLoadHFile", request+"copy_file: false").GetValue(), true)
		expectEqual(f, "the file count", f.countStoreFiles(region), 1)
		_, err := os.Stat(path)
		requireNoError(f.t, err)
	})
}

func TestBulkLoadIsObserved(t *testing.T) {
	f := newHandlerFixture(t)
	var actual []backend.Request
	f.backend.Observer = func(request backend.Request) { actual = append(actual, request) }
	f.createTable()
	cells := slices.Concat(newCell("a", "1"), newCell("b", "2"))
	f.call("BulkLoadHFile", f.formatRegionFields(false)[0]+formatFileField("f", f.writeHFile(cells))+"assign_seq_num: true")
	expectEqual(f, "the observed requests", actual, []backend.Request{
		{Operation: backend.BulkLoad, Table: f.getTableName(), Keys: [][]byte{[]byte("a"), []byte("b")}, Cells: cells, CallCount: 1},
	})
}

func TestBulkLoadRejectsInvalidRequests(t *testing.T) {
	f := newHandlerFixture(t)
	f.createTable()
	f.call("AddColumn", `table_name $T column_families {name: "g"}`)
	region, path := f.formatRegionFields(false)[0], f.writeHFile(newCell("a", "1"))
	request := region + "assign_seq_num: true " + formatFileField("f", path)
	for _, field := range []string{
		formatFileField("f", path+".missing"), formatFileField("f", filepath.Dir(path)), formatFileField("f", os.Args[0]), formatFileField("g", path),
	} {
		f.expectException("DoNotRetryIOException", "BulkLoadHFile", request+field)
	}
	f.expectException("NoSuchColumnFamilyException", "BulkLoadHFile", request+formatFileField("h", path))
	f.expectUnsupported("hdfs://localhost/file", "BulkLoadHFile", request+formatFileField("f", "hdfs://localhost/file"))
	f.expectUnsupported("assign_seq_num", "BulkLoadHFile", region+formatFileField("f", path))
	f.backend.AllowBulkLoad = false
	f.expectUnsupported("bulk load", "PrepareBulkLoad", `table_name $T`)
	f.expectUnsupported("bulk load", "BulkLoadHFile", request)
	expectEqual(f, "the file count", f.countStoreFiles(region), 0)
}

func TestSelectCellsRetainsFirstDuplicateAndRejectsDescendingKeys(t *testing.T) {
	var load bulkLoad
	actual, err := load.selectCells(slices.Concat(newCell("a", "first"), newCell("a", "second"), newCell("b", "")), []byte("f"))
	if expected := slices.Concat(newCell("a", "first"), newCell("b", "")); err != nil || !slices.Equal(actual, expected) {
		t.Errorf("selectCells returned %q, %v, expected %q", actual, err, expected)
	}
	if _, err := load.selectCells(newCell("a", ""), []byte("f")); err == nil {
		t.Error("selectCells accepted row a after row b, expected an error")
	}
}
