package hfile

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
)

const javaZstdCodec = "org.apache.hadoop.hbase.io.compress.aircompressor.ZstdCodec"

func TestWriterCompressesBlocks(t *testing.T) {
	incompressible := make([]byte, 500<<10)
	_, _ = rand.Read(incompressible)
	cells := generateCells(3000, 10, 1000).AppendKeyValue([]byte("z"), []byte("f"), nil, 1, hbase.TypePut, incompressible)
	for _, testCase := range []struct {
		compression, zstdCodecClass string
		isCompressed                bool
	}{
		{"GZ", "", true}, {"SNAPPY", "", true}, {"LZ4", "", true}, {"ZSTD", javaZstdCodec, true}, {"ZSTD", "org.apache.hadoop.io.compress.ZStandardCodec", true},
		{"ZSTD", "", false}, {"LZO", "", false}, {"NONE", "", false},
	} {
		file, writeErr := encodeFamilyFile(cells, hbase.Family{BlockSize: 64 << 10, Compression: testCase.compression, BloomFilter: "ROW"}, testCase.zstdCodecClass)
		if actual, err := readAllCells(file); writeErr != nil || err != nil || !bytes.Equal(actual, cells) || len(file) < len(cells)/2 != testCase.isCompressed {
			t.Errorf("%+v: read %d of %d bytes from a file of %d, %v", testCase, len(actual), len(cells), len(file), errors.Join(writeErr, err))
		}
	}
}

// The printer's class path has no other codec, so the tests of bulkload check those on a server.
func TestHFilePrettyPrinterReadsCompressionAndBloomFilter(t *testing.T) {
	const rowCount = 120_000 // more than one chunk
	cells := generateCells(rowCount, 8, 1)
	for compression, expected := range map[string]struct {
		bloomFilter          string
		keyCount, chunkCount int
	}{"GZ": {"ROWCOL", rowCount, 2}, "NONE": {hbase.PrefixBloomFilter, rowCount / 100, 1}} {
		family := hbase.Family{BlockSize: 64 << 10, Compression: compression, BloomFilter: expected.bloomFilter, Config: map[string]string{"RowPrefixBloomFilter.prefix_length": "4"}}
		file, err := encodeFamilyFile(cells, family, "")
		path := filepath.Join(t.TempDir(), "hfile")
		if err := errors.Join(err, os.WriteFile(path, file, 0o600)); err != nil {
			t.Fatal(err)
		}
		output := runJava(t, "org.apache.hadoop.hbase.io.hfile.HFilePrettyPrinter", "--printmeta", "--checkrow", "--verbose", "--file", path)
		for _, phrase := range []string{
			"compressionCodec=" + compression, "BLOOM_FILTER_TYPE = " + expected.bloomFilter, fmt.Sprintf("Scanned kv count -> %d\n", rowCount),
			fmt.Sprintf("No of Keys in bloom: %d\n", expected.keyCount), fmt.Sprintf("Number of chunks: %d\n", expected.chunkCount),
		} {
			if !strings.Contains(output, phrase) {
				t.Errorf("expected %q in %s", phrase, output)
			}
		}
	}
}
