package hfile

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

func newRowKey(i, size int) []byte {
	return append(fmt.Appendf(nil, "%06d", i), bytes.Repeat([]byte("k"), size-6)...)
}

func generateCells(rowCount, keySize, valueSize int) (cells hbase.Block) {
	for i := range rowCount {
		cells = cells.AppendKeyValue(newRowKey(i, keySize), []byte("f"), []byte("q"), int64(i+1), hbase.TypePut, bytes.Repeat([]byte("v"), valueSize))
	}
	return cells
}

func encodeFile(cells hbase.Block, blockSize int) ([]byte, error) {
	return encodeFamilyFile(cells, hbase.Family{BlockSize: blockSize}, "")
}

func encodeFamilyFile(cells hbase.Block, family hbase.Family, zstdCodecClass string) ([]byte, error) {
	var file bytes.Buffer
	writer := NewWriter(&file, family, zstdCodecClass)
	for cell := range cells.IterateCells() {
		if err := writer.AppendCell(cell); err != nil {
			return nil, err
		}
	}
	err := writer.Finish()
	return file.Bytes(), err
}

func readAllCells(file []byte) (cells hbase.Block, err error) {
	for block, err := range ReadBlocks(bytes.NewReader(file)) {
		if err != nil {
			return nil, err
		}
		cells = append(cells, block...)
	}
	return cells, nil
}

type fileLayout struct {
	name                                    string
	rowCount, keySize, valueSize, blockSize int
	indexLevels                             int
}

var fileLayouts = []fileLayout{
	{"one cell", 1, 6, 0, 64 << 10, 1},
	{"huge cells", 3, 200, 5 << 20, 64 << 10, 1},
	{"leaf blocks", 5001, 26, 100, 1, 2},
	{"the longest keys", 301, hbase.MaxRowLength, 1, 1, 3},
}

func TestWriteAndReadRoundTrip(t *testing.T) {
	for _, layout := range fileLayouts {
		cells := generateCells(layout.rowCount, layout.keySize, layout.valueSize)
		file, writeErr := encodeFile(cells, layout.blockSize)
		if actual, err := readAllCells(file); writeErr != nil || err != nil || !bytes.Equal(actual, cells) {
			t.Errorf("%s: read %d of %d bytes, %v", layout.name, len(actual), len(cells), errors.Join(writeErr, err))
		}
	}
}

func (l fileLayout) writeTempFile(t *testing.T, corrupt func(file []byte)) string {
	file, err := encodeFile(generateCells(l.rowCount, l.keySize, l.valueSize), l.blockSize)
	if err != nil {
		t.Fatal(err)
	}
	if corrupt != nil {
		corrupt(file)
	}
	path := filepath.Join(t.TempDir(), "hfile")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func runJava(t *testing.T, args ...string) string {
	output, err := hbasetest.FindRuntime(t).BuildCommand(t.Context(), "", append([]string{"-XX:TieredStopAtLevel=1"}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %.2000s", err, output)
	}
	return string(output)
}

// A server only logs a checksum mismatch and continues, so no query would detect one.
func TestHBaseVerifiesChecksums(t *testing.T) {
	expectedResults := map[string]string{fileLayouts[1].writeTempFile(t, func(file []byte) { file[1000]++ }): " is corrupt"}
	for _, layout := range fileLayouts {
		expectedResults[layout.writeTempFile(t, nil)] = " is valid"
	}
	output := runJava(t, slices.AppendSeq([]string{"testdata/Checksums.java"}, maps.Keys(expectedResults))...)
	for path, result := range expectedResults {
		if !strings.Contains(output, path+result) {
			t.Errorf("expected %s%s in %s", path, result, output)
		}
	}
}

func TestHFilePrettyPrinterReadsFiles(t *testing.T) {
	for _, layout := range fileLayouts {
		t.Run(layout.name, func(t *testing.T) {
			output := runJava(t, "org.apache.hadoop.hbase.io.hfile.HFilePrettyPrinter", "--printmeta", "--printkey", "--file", layout.writeTempFile(t, nil))
			middle, last := (layout.rowCount-1)/2, layout.rowCount-1
			for _, expected := range []string{
				fmt.Sprintf("Scanned kv count -> %d\n", layout.rowCount),
				fmt.Sprintf("numDataIndexLevels=%d,", layout.indexLevels),
				fmt.Sprintf("Mid-key: Optional[%s/f:q/%d/Put", newRowKey(middle, layout.keySize), middle+1),
				fmt.Sprintf("K: %s/f:q/%d/Put/vlen=%d/", newRowKey(last, layout.keySize), last+1, layout.valueSize),
				"EARLIEST_PUT_TS = 1\n",
				fmt.Sprintf("TIMERANGE = 1....%d\n", layout.rowCount),
			} {
				if !strings.Contains(output, expected) {
					t.Errorf("expected %.100q in the output, which ends with %s", expected, output[max(0, len(output)-1500):])
				}
			}
		})
	}
}

func TestWriterRejectsUnsortedOrEmptyInput(t *testing.T) {
	newCell := func(row string, timestamp int64) hbase.Block {
		return hbase.Block(nil).AppendKeyValue([]byte(row), []byte("f"), nil, timestamp, hbase.TypePut, nil)
	}
	for description, cells := range map[string]hbase.Block{
		"rows descend":    append(newCell("b", 1), newCell("a", 1)...),
		"versions ascend": append(newCell("a", 1), newCell("a", 2)...),
		"a cell repeats":  append(newCell("a", 1), newCell("a", 1)...),
		"no cells":        nil,
	} {
		if _, err := encodeFile(cells, 100); err == nil {
			t.Errorf("%s: the file was written, expected an error", description)
		}
	}
}

func TestReadBlocksDetectsCorruption(t *testing.T) {
	file, err := encodeFile(generateCells(10, 6, 100), 200)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := readAllCells(file[:500]); err == nil {
		t.Error("reading a truncated file succeeded, expected an error")
	}
	file[100]++
	if _, err := readAllCells(file); !errors.Is(err, errChecksumMismatch) {
		t.Errorf("reading a corrupt file returned %v, expected a checksum mismatch", err)
	}
}
