package bulkload_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"slices"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native/bulkload"
)

// A wrong bit in a bloom filter would hide a row from a get, although a scan still finds it.
func TestGetsFindEveryRowWithCompressionAndBloomFilter(t *testing.T) {
	var keys [][]byte
	var rows []hbase.Block
	for i := range 112_000 { // more than one chunk of a bloom filter
		key, value := fmt.Appendf(nil, "%06d\xFF", i), []byte("value")
		if i == 0 {
			value = make([]byte, 600<<10) // several chunks of a codec
			_, _ = rand.Read(value)
		}
		rows = append(rows, hbase.Block(nil).AppendKeyValue(key, []byte("f"), []byte("q"), 1, hbase.TypePut, value))
		keys = append(keys, key)
	}
	var sampledKeys [][]byte
	var expected hbase.Block
	for i := 0; i < len(keys); i += 111 {
		sampledKeys, expected = append(sampledKeys, keys[i]), append(expected, rows[i]...)
	}
	for compression, bloomFilter := range map[string]string{"GZ": "ROW", "SNAPPY": "ROWCOL", "LZ4": hbase.PrefixBloomFilter, "ZSTD": "ROW"} {
		t.Run(compression, func(t *testing.T) {
			family := hbase.NewFamily("f")
			family.Compression, family.BloomFilter, family.Config = compression, bloomFilter, map[string]string{"RowPrefixBloomFilter.prefix_length": "5"}
			table := createTable(t, family)
			requireNoError(t, table.Load(t.Context(), bulkload.IterateBlocks(slices.Concat(rows...)), target.LoadOptions{Bulk: true}))
			query := hbase.Query{Versions: 1, TimeRange: hbase.AllTime, Columns: []hbase.Column{{Family: []byte("f"), Qualifier: []byte("q")}}}
			actual, _, err := table.Get(t.Context(), sampledKeys, query)
			if err != nil || !bytes.Equal(slices.Concat(actual...), expected) {
				t.Errorf("Get returned %d bytes (error %v), expected %d", len(slices.Concat(actual...)), err, len(expected))
			}
		})
	}
}
