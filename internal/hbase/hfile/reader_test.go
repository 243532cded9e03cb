package hfile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
)

// generateMixedCells returns the cells that testdata/WriteFiles.java writes. They vary every part of a
// cell that an encoding abbreviates, and one is larger than a compression chunk.
func generateMixedCells(rowCount int) (cells hbase.Block) {
	types := []hbase.CellType{hbase.TypePut, hbase.TypePut, hbase.TypeDeleteVersion, hbase.TypePut, hbase.TypeDeleteColumn}
	timestamps := []int64{1 << 60, 1700000000300, 1700000000000, 5}
	index := 0
	for row := range rowCount {
		for column := range row%3 + 1 {
			for _, timestamp := range timestamps[row%4:] {
				value := strings.Repeat("v", index/3%4*50) + strconv.Itoa(index/2)
				if index == 1000 {
					value = strings.Repeat("large", 120_000)
				}
				key := fmt.Appendf(nil, "%05d%s", row, strings.Repeat("k", row%7*60))
				cells = cells.AppendKeyValue(key, []byte("family"), bytes.Repeat([]byte("q"), column*2), timestamp, types[index%len(types)], []byte(value))
				index++
			}
		}
	}
	return cells
}

func readTestFile(t testing.TB, path string) []byte {
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// checkMixedCells compares a file of testdata/WriteFiles.java, whose name ends with its row count.
func checkMixedCells(t *testing.T, path string) {
	_, suffix, _ := strings.CutLast(path, "-")
	rowCount, _ := strconv.Atoi(suffix)
	expected := generateMixedCells(rowCount)
	if actual, err := readAllCells(readTestFile(t, path)); err != nil || !bytes.Equal(actual, expected) {
		t.Errorf("%s: read %d bytes of cells and the error %v, expected the %d written bytes", filepath.Base(path), len(actual), err, len(expected))
	}
}

func TestReadBlocksReadsFilesOfHBase(t *testing.T) {
	t.Parallel()
	supportedNames := []string{"NONE-NONE-3-CRC32C-acl-0", "NONE-NONE-3-NULL-acl-300"}
	for _, encoding := range []string{"NONE", "PREFIX", "DIFF", "FAST_DIFF", "ROW_INDEX_V1"} {
		for _, format := range []string{"NONE-%s-3-CRC32C-acl-300", "GZ-%s-2-CRC32-absent-300", "SNAPPY-%s-3-CRC32C-absent-300"} {
			supportedNames = append(supportedNames, fmt.Sprintf(format, encoding))
		}
	}
	unsupportedFeatures := map[string]string{
		"NONE-NONE-3-CRC32C-ttl-3": "TTL tag", "NONE-DIFF-3-CRC32C-ttl-3": "TTL tag",
		"NONE-PREFIX-3-CRC32C-compressed-3": "compressed cell tags",
	}
	directory, arguments := t.TempDir(), []string{"testdata/WriteFiles.java"}
	for _, name := range supportedNames {
		arguments = append(arguments, filepath.Join(directory, name))
	}
	for name := range unsupportedFeatures {
		arguments = append(arguments, filepath.Join(directory, name))
	}
	runJava(t, arguments...)
	for _, name := range supportedNames {
		checkMixedCells(t, filepath.Join(directory, name))
	}
	for name, feature := range unsupportedFeatures {
		checkUnsupported(t, readTestFile(t, filepath.Join(directory, name)), feature)
	}
}

func checkUnsupported(t *testing.T, file []byte, feature string) {
	_, err := readAllCells(file)
	if unsupported, ok := errors.AsType[*hbase.UnsupportedError](err); !ok || !strings.Contains(unsupported.Feature, feature) {
		t.Errorf("the error is %v, expected an UnsupportedError that names %q", err, feature)
	}
}

func TestReadBlocksRejectsUnsupportedTrailers(t *testing.T) {
	file, err := encodeFile(generateCells(1, 6, 0), 100)
	if err != nil {
		t.Fatal(err)
	}
	const compressionTag, encryptionKeyTag = "KVComparator\x60", "KVComparator\x6A" // each follows the comparator
	for feature, replacement := range map[string]string{
		"compression LZO": compressionTag + "\x00", "compression number 99": compressionTag + "\x63", "encryption": encryptionKeyTag + "\x00",
	} {
		checkUnsupported(t, bytes.Replace(file, []byte(compressionTag+"\x02"), []byte(replacement), 1), feature)
	}
	file[len(file)-1] = 4
	checkUnsupported(t, file, "version 4.3")
}

// listRecordedFiles returns files that testdata/WriteFiles.java wrote with lz4-java, zstd-jni and
// hbase-compression-zstd on its class path. The test runtime has none of them.
func listRecordedFiles(t testing.TB) []string {
	paths, err := filepath.Glob("testdata/recorded/*")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no recorded files: %v", err)
	}
	return paths
}

func TestReadBlocksReadsRecordedFiles(t *testing.T) {
	for _, path := range listRecordedFiles(t) {
		checkMixedCells(t, path)
	}
}

// checkCellsAreValid panics if an accessor exceeds its cell.
func checkCellsAreValid(t *testing.T, cells hbase.Block) {
	var rebuilt hbase.Block
	for cell := range cells.IterateCells() {
		rebuilt = rebuilt.AppendKeyValue(cell.GetRow(), cell.GetFamily(), cell.GetQualifier(), cell.GetTimestamp(), cell.GetType(), cell.GetValue())
	}
	if !bytes.Equal(rebuilt, cells) {
		t.Error("the cells have inconsistent lengths")
	}
}

// The recorded files have no checksums, so mutations reach the decompressors.
func FuzzReadBlocks(f *testing.F) {
	for _, path := range listRecordedFiles(f) {
		f.Add(readTestFile(f, path))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		cells, _ := readAllCells(file)
		checkCellsAreValid(t, cells)
	})
}

func FuzzDecodeBlock(f *testing.F) {
	for _, path := range listRecordedFiles(f) {
		r := reader{input: bytes.NewReader(readTestFile(f, path))}
		trailerErr := r.readTrailer()
		block, err := r.readBlock(0)
		if err := errors.Join(trailerErr, err); err != nil {
			f.Fatal(err)
		}
		f.Add(block.body, block.magic == encodedDataMagic, true)
	}
	f.Fuzz(func(t *testing.T, body []byte, isEncoded, hasSuffixes bool) {
		decoder := cellDecoder{hasTags: hasSuffixes, hasSequenceIDs: hasSuffixes}
		cells, _ := decoder.decodeBlock(body, isEncoded)
		checkCellsAreValid(t, cells)
	})
}
