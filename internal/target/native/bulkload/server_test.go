package bulkload_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/hfile"
	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native"
	"github.com/hbrun/hbrun/internal/target/native/bulkload"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func createTable(t testing.TB, family hbase.Family, splits ...[]byte) target.Table {
	server := hbasetest.GetSharedServer(t)
	connection, err := native.Dial(context.Background(), native.Config{Quorum: []string{server.ZK}, RootDir: server.RootDir, Site: siteconfig.Properties{
		hfile.ZstdCodecProperty: "org.apache.hadoop.hbase.io.compress.aircompressor.ZstdCodec",
	}})
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, connection.Close()) })
	session, err := connection.OpenSession(t.Context(), target.SessionOptions{ID: strings.ToLower(rand.Text())})
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, session.Close(context.Background())) })
	table, err := session.OpenTable(t.Context(), hbase.Schema{Name: "t", Families: []hbase.Family{family}, Splits: splits})
	requireNoError(t, err)
	return table
}

// Keys of 4 KB fill an index block with 32 entries, so 1,200 data blocks produce a three-level
// index. With typical keys, that requires hundreds of gigabytes.
func TestMultiLevelIndexIsReadableBeforeAndAfterCompaction(t *testing.T) {
	family := hbase.NewFamily("f")
	family.BlockSize, family.Versions = 1024, 2
	table := createTable(t, family)
	var keys [][]byte
	var rows []hbase.Block
	for i := range 600 {
		key := fmt.Appendf(nil, "%04d%4096s", i, "")
		value := []byte(fmt.Sprint(i))
		if i == 300 {
			value = bytes.Repeat(value, 1<<20)
		}
		row := hbase.Block(nil).AppendKeyValue(key, []byte("f"), nil, 2, hbase.TypePut, value)
		keys, rows = append(keys, key), append(rows, row.AppendKeyValue(key, []byte("f"), nil, 1, hbase.TypePut, nil))
	}
	reversedRows := slices.Clone(rows)
	slices.Reverse(reversedRows)
	requireNoError(t, table.Load(t.Context(), bulkload.IterateBlocks(reversedRows...), target.LoadOptions{Bulk: true}))

	query := hbase.Query{Versions: 2, TimeRange: hbase.AllTime}
	for _, phase := range []string{"after the load", "after a major compaction"} {
		actual, _, err := table.Get(t.Context(), append(keys, []byte("0100"), []byte("z")), query)
		if err != nil || !bytes.Equal(slices.Concat(actual...), slices.Concat(rows...)) {
			t.Errorf("%s: Get returned unexpected rows (error %v)", phase, err)
		}
		for reversed, expected := range map[bool][]hbase.Block{false: rows, true: reversedRows} {
			var scanned hbase.Block
			_, err := table.Scan(t.Context(), hbase.Scan{Query: query, Reversed: reversed, IncludeStart: true}, func(rows hbase.Block) error {
				scanned = append(scanned, rows...)
				return nil
			})
			if err != nil || !bytes.Equal(scanned, slices.Concat(expected...)) {
				t.Errorf("%s: Scan (reversed: %t) returned unexpected rows (error %v)", phase, reversed, err)
			}
		}
		requireNoError(t, table.Compact(t.Context()))
	}
}

func BenchmarkLoadMillionRows(b *testing.B) {
	blocks := bulkload.GenerateMillionRows()
	for _, regionCount := range []int{1, 4} {
		var splits [][]byte
		for i := 1; i < regionCount; i++ {
			splits = append(splits, fmt.Appendf(nil, "%026d", i*1_000_000/regionCount))
		}
		b.Run(fmt.Sprint("regions=", regionCount), func(b *testing.B) {
			table := createTable(b, hbase.NewFamily("f"), splits...)
			for b.Loop() {
				requireNoError(b, table.Load(b.Context(), bulkload.IterateBlocks(blocks...), target.LoadOptions{Bulk: true}))
				b.StopTimer()
				requireNoError(b, table.Truncate(b.Context()))
				b.StartTimer()
			}
		})
	}
}
