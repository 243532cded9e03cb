package cellsort

import (
	"bytes"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hbrun/hbrun/internal/hbase"
)

// sortWithReference is the reference implementation of the Sorter.
func sortWithReference(blocks []hbase.Block, reversed bool) []hbase.Block {
	var cells []hbase.Cell
	for _, block := range blocks {
		cells = slices.AppendSeq(cells, block.IterateCells())
	}
	compare := func(a, b hbase.Cell) int {
		order := bytes.Compare(a.GetRow(), b.GetRow())
		if order == 0 {
			return hbase.CompareInRow(a, b)
		} else if reversed {
			return -order
		}
		return order
	}
	slices.Reverse(cells)
	slices.SortStableFunc(cells, compare)
	var all hbase.Block
	for _, cell := range slices.CompactFunc(cells, func(a, b hbase.Cell) bool { return compare(a, b) == 0 }) {
		all = all.AppendCell(cell)
	}
	return slices.Collect(all.IterateRows())
}

func assertMatchesReference(t rapid.TB, blocks []hbase.Block, options Options) {
	expectedRows, original := sortWithReference(blocks, options.Reversed), slices.Concat(blocks...)
	sorter := NewSorter(options)
	for _, block := range blocks {
		if err := sorter.AddBlock(block); err != nil {
			t.Fatal(err)
		}
	}
	for i, expectedRow := range append(expectedRows, nil, nil) {
		if row, err := sorter.ReadRow(); err != nil || !bytes.Equal(row, expectedRow) {
			t.Fatalf("row %d is %q, %v; expected %q", i, row, err, expectedRow)
		}
	}
	if !bytes.Equal(original, slices.Concat(blocks...)) {
		t.Fatal("the sorter modified its input blocks")
	}
	if err := sorter.Close(); err != nil {
		t.Fatal(err)
	}
}

// generateEdgeCaseKey returns keys that share long prefixes, are prefixes of each other, end in zeros
// and repeat.
func generateEdgeCaseKey(random *rand.Rand, maxSegments int) []byte {
	key := []byte("k")
	for range random.IntN(maxSegments) {
		key = append(key, []string{"\x00", "\xff", "\x80", "a", "123456", "a long common key prefix"}[random.IntN(6)]...)
	}
	return key
}

func generateBlocks(random *rand.Rand, cells, maxSegments int) []hbase.Block {
	blocks := []hbase.Block{nil}
	key := generateEdgeCaseKey(random, maxSegments)
	for i := range cells {
		if random.IntN(3) > 0 {
			key = generateEdgeCaseKey(random, maxSegments)
		}
		if random.IntN(20) == 0 {
			blocks = append(blocks, nil)
		}
		family, qualifier := []byte("ff")[:1+random.IntN(2)], []byte("fq")[:random.IntN(3)]
		last := &blocks[len(blocks)-1]
		*last = last.AppendKeyValue(key, family, qualifier, random.Int64N(3), hbase.TypePut, fmt.Append(nil, i))
	}
	return blocks
}

func TestSorterMatchesReferenceSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		blocks := generateBlocks(random, rapid.IntRange(0, 1500).Draw(t, "cells"), rapid.IntRange(1, 8).Draw(t, "maxSegments"))
		options := Options{
			Reversed:    rapid.Bool().Draw(t, "reversed"),
			MemoryLimit: rapid.SampledFrom([]int{0, 1, 2000, 30000}).Draw(t, "memoryLimit"),
		}
		if rapid.Bool().Draw(t, "presorted") {
			blocks = slices.Collect(slices.Concat(blocks...).IterateRows())
			slices.SortStableFunc(blocks, func(a, b hbase.Block) int { return compareKeys(a.GetRowKey(), b.GetRowKey(), options.Reversed) })
		}
		assertMatchesReference(t, blocks, options)
	})
}

func TestParallelSortMatchesReferenceSort(t *testing.T) {
	blocks := generateBlocks(rand.New(rand.NewPCG(1, 2)), 200_000, 9)
	assertMatchesReference(t, blocks, Options{})
}

func newSingleCellBlock(key string, value []byte) hbase.Block {
	return hbase.Block(nil).AppendKeyValue([]byte(key), []byte("f"), nil, 1, hbase.TypePut, value)
}

func TestSpillHandlesRowsLargerThanBuffers(t *testing.T) {
	large := bytes.Repeat([]byte("v"), 2*maxBufferSize)
	assertMatchesReference(t, []hbase.Block{newSingleCellBlock("c", large), newSingleCellBlock("a", large), newSingleCellBlock("b", nil)}, Options{MemoryLimit: 1})
}

func TestSpillFileIsUnlinked(t *testing.T) {
	directory := t.TempDir()
	t.Setenv("TMPDIR", directory)
	sorter := NewSorter(Options{MemoryLimit: 1})
	for _, key := range []string{"b", "a"} {
		if err := sorter.AddBlock(newSingleCellBlock(key, nil)); err != nil {
			t.Fatal(err)
		}
	}
	if names, _ := os.ReadDir(directory); sorter.spill == nil || len(names) > 0 {
		t.Errorf("spilled: %t, files in TMPDIR: %v; expected a spill and no files", sorter.spill != nil, names)
	}
	if err := sorter.Close(); err != nil {
		t.Error(err)
	}
}

func TestReadRowFailsAfterSpillError(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	sorter := NewSorter(Options{MemoryLimit: 1})
	_ = sorter.AddBlock(newSingleCellBlock("a", nil))
	if err := sorter.AddBlock(newSingleCellBlock("b", nil)); err == nil || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("AddBlock returned %v, expected an error that names TMPDIR", err)
	}
	if row, err := sorter.ReadRow(); err == nil {
		t.Errorf("ReadRow returned %q after a failed spill, expected an error", row)
	}
}

func BenchmarkOneRow(b *testing.B) {
	row := newSingleCellBlock("key", []byte("value"))
	b.ReportAllocs()
	for b.Loop() {
		sortAndDiscard(b, Options{}, row)
	}
}

func BenchmarkMillionRows(b *testing.B) {
	const rows = 1_000_000
	value := make([]byte, 100)
	for name, key := range map[string]func(int) []byte{
		"padded": func(i int) []byte { return fmt.Appendf(nil, "%026d", i) },
		"random": func(int) []byte { return fmt.Appendf(nil, "%016x%010x", rand.Uint64(), rand.Uint32()) },
		"groups": func(i int) []byte { return fmt.Appendf(nil, "158%08d_9223370%07d", i%1000*99991, i) },
	} {
		var blocks []hbase.Block
		for chunk := range slices.Chunk(rand.Perm(rows), 2000) {
			var block hbase.Block
			for _, i := range chunk {
				block = block.AppendKeyValue(key(i), []byte("f"), []byte("q"), 1, hbase.TypePut, value)
			}
			blocks = append(blocks, slices.Clone(block))
		}
		for storage, memoryLimit := range map[string]int{"memory": 1 << 30, "disk": 32 << 20} {
			b.Run(name+"/"+storage, func(b *testing.B) {
				for b.Loop() {
					sortAndDiscard(b, Options{MemoryLimit: memoryLimit}, blocks...)
				}
			})
		}
	}
}

func sortAndDiscard(b *testing.B, options Options, blocks ...hbase.Block) {
	sorter := NewSorter(options)
	for _, block := range blocks {
		_ = sorter.AddBlock(block) // ReadRow returns the same error
	}
	for {
		row, err := sorter.ReadRow()
		if err != nil {
			b.Fatal(err)
		} else if row == nil {
			break
		}
	}
	if err := sorter.Close(); err != nil {
		b.Fatal(err)
	}
}

func TestSortBlocksYieldsCompleteSortedRows(t *testing.T) {
	for _, cellCount := range []int{0, 1, 20_000} {
		input := generateBlocks(rand.New(rand.NewPCG(1, 2)), cellCount, 9)
		var actual []hbase.Block
		for block, err := range SortBlocks(iterateBlocks(input, nil), Options{}) {
			if err != nil || len(block) == 0 {
				t.Fatalf("%d cells: received a block of %d bytes and error %v", cellCount, len(block), err)
			}
			actual = slices.AppendSeq(actual, block.IterateRows())
		}
		if expected := sortWithReference(input, false); !slices.EqualFunc(actual, expected, slices.Equal) {
			t.Errorf("%d cells: the %d rows differ from the %d expected rows", cellCount, len(actual), len(expected))
		}
	}
}

func TestSortBlocksYieldsOnlyTheInputError(t *testing.T) {
	var actual []error
	for _, err := range SortBlocks(iterateBlocks([]hbase.Block{newSingleCellBlock("a", nil)}, os.ErrClosed), Options{}) {
		actual = append(actual, err)
	}
	if expected := []error{os.ErrClosed}; !slices.Equal(actual, expected) {
		t.Errorf("actual errors %v, expected %v", actual, expected)
	}
}

func iterateBlocks(blocks []hbase.Block, finalErr error) iter.Seq2[hbase.Block, error] {
	return func(yield func(hbase.Block, error) bool) {
		for _, block := range blocks {
			if !yield(block, nil) {
				return
			}
		}
		yield(nil, finalErr)
	}
}
