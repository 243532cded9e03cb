package embedded

import (
	"crypto/rand"
	"errors"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

func modifySchema(modifyFamily func(*hbase.Family)) hbase.Schema {
	family := hbase.NewFamily("f")
	modifyFamily(&family)
	return newSchema(family)
}

// invalidSchemas maps a part of the expected error message to a schema.
var invalidSchemas = map[string]hbase.Schema{
	"versions is 0":                      modifySchema(func(f *hbase.Family) { f.Versions, f.MinVersions = 0, 1 }),
	"min_versions is 2":                  modifySchema(func(f *hbase.Family) { f.MinVersions = 2 }),
	"ttl":                                modifySchema(func(f *hbase.Family) { f.TTLSeconds = 0 }),
	"blocksize is 1023":                  modifySchema(func(f *hbase.Family) { f.BlockSize = 1023 }),
	"blocksize is 16777217":              modifySchema(func(f *hbase.Family) { f.BlockSize = 16<<20 + 1 }),
	`compression is "BLOCK"`:             modifySchema(func(f *hbase.Family) { f.Compression = "BLOCK" }),
	"bloomfilter":                        modifySchema(func(f *hbase.Family) { f.BloomFilter = "COL" }),
	"RowPrefixBloomFilter.prefix_length": modifySchema(func(f *hbase.Family) { f.BloomFilter = hbase.PrefixBloomFilter }),
	"DFS_REPLICATION is -1":              modifySchema(func(f *hbase.Family) { f.Config = map[string]string{"DFS_REPLICATION": "-1"} }),
	"REPLICATION_SCOPE":                  modifySchema(func(f *hbase.Family) { f.Config = map[string]string{"REPLICATION_SCOPE": "7"} }),
	`".f"`:                               modifySchema(func(f *hbase.Family) { f.Name = ".f" }),
	`"a/b"`:                              modifySchema(func(f *hbase.Family) { f.Name = "a/b" }),
	"recovered.edits":                    modifySchema(func(f *hbase.Family) { f.Name = "recovered.edits" }),
	"at least one family":                newSchema(),
}

func openInvalidTables(t *testing.T, backend target.Target) map[string]error {
	session, err := backend.OpenSession(t.Context(), target.SessionOptions{ID: "schemas" + strings.ToLower(rand.Text())})
	requireNoError(t, err)
	errorsByMessage := map[string]error{}
	for message, schema := range invalidSchemas {
		_, err := session.OpenTable(t.Context(), schema)
		if _, ok := errors.AsType[*hbase.RequestError](err); !ok {
			t.Errorf("%s: OpenTable returned %v, expected a *hbase.RequestError", message, err)
		}
		errorsByMessage[message] = err
	}
	requireNoError(t, errors.Join(session.Close(t.Context()), backend.Close()))
	return errorsByMessage
}

func TestOpenTableErrorNamesInvalidAttribute(t *testing.T) {
	for expected, err := range openInvalidTables(t, NewTarget(Options{})) {
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("OpenTable returned %v, expected an error containing %q", err, expected)
		}
	}
}

func TestHBaseRejectsSameSchemas(t *testing.T) {
	config, err := native.ParseURL(hbasetest.GetSharedServer(t).GetURL())
	requireNoError(t, err)
	backend, err := native.Dial(t.Context(), config)
	requireNoError(t, err)
	openInvalidTables(t, backend)
}

func TestOpenTableAcceptsUncommonValidSchema(t *testing.T) {
	schema := modifySchema(func(f *hbase.Family) { f.Name, f.Compression, f.Versions, f.MinVersions = "f g", "ZSTD", 2, 2 })
	schema.Name, schema.Ownership = "ns_1:Tablé.v-2", hbase.Exact
	if _, table := openTable(t, NewTarget(Options{}), target.SessionOptions{ID: "x"}, schema); table.GetName() != schema.Name {
		t.Errorf("the table name is %q, expected %q", table.GetName(), schema.Name)
	}
}
