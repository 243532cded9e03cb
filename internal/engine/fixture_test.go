package engine

import (
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
)

var (
	tableName = hbase.ParseTableName("t")
	fullScan  = hbase.Scan{Versions: 1, TimeRange: hbase.AllTime, IncludeStart: true}
)

// A fixture is a table whose time starts at 1,000,000 ms and changes only in advanceTime.
type fixture struct {
	*testing.T
	engine      *Engine
	table       *Table
	requestTime RequestTime
}

// newSchema returns a schema with the one family "f". modifyFamily may be nil.
func newSchema(modifyFamily func(*hbase.Family), splits ...string) hbase.Schema {
	schema := hbase.Schema{Families: []hbase.Family{hbase.NewFamily("f")}}
	if modifyFamily != nil {
		modifyFamily(&schema.Families[0])
	}
	for _, split := range splits {
		schema.Splits = append(schema.Splits, []byte(split))
	}
	return schema
}

func newFixture(t *testing.T, schema hbase.Schema) *fixture {
	return newFixtureWithOptions(t, Options{}, schema)
}

func newFixtureWithOptions(t *testing.T, options Options, schema hbase.Schema) *fixture {
	engine := NewEngine(options)
	table, err := engine.CreateTable(tableName, schema)
	requireNoError(t, err)
	return &fixture{T: t, engine: engine, table: table, requestTime: NewFixedTime(time.UnixMilli(1_000_000), 0)}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertErrorClass(t *testing.T, operation string, err error, expectedClass string) {
	t.Helper()
	if requestErr, ok := errors.AsType[*hbase.RequestError](err); !ok || requestErr.Class != expectedClass {
		t.Errorf("%s returned %v, expected %s", operation, err, expectedClass)
	}
}

// parseCells parses cells of the form family:qualifier@timestamp=value. The last two parts are optional.
func parseCells(row string, cellType hbase.CellType, cells ...string) (block hbase.Block) {
	for _, text := range cells {
		column, value, _ := strings.Cut(text, "=")
		column, timestampText, hasTimestamp := strings.Cut(column, "@")
		family, qualifier, _ := strings.Cut(column, ":")
		timestamp := int64(hbase.LatestTimestamp)
		if hasTimestamp {
			timestamp, _ = strconv.ParseInt(timestampText, 10, 64)
		}
		block = block.AppendKeyValue([]byte(row), []byte(family), []byte(qualifier), timestamp, cellType, []byte(value))
	}
	return block
}

// formatCells formats each cell as row/family:qualifier@timestamp=value.
func formatCells(block hbase.Block) (cells []string) {
	for c := range block.IterateCells() {
		cells = append(cells, fmt.Sprintf("%s/%s@%d=%s", c.GetRow(), c.GetColumnName(), c.GetTimestamp(), c.GetValue()))
	}
	return cells
}

func newMutation(kind hbase.MutationKind, row string, cells ...string) hbase.Mutation {
	return hbase.Mutation{Kind: kind, Row: []byte(row), Cells: parseCells(row, hbase.TypePut, cells...), Timestamp: hbase.LatestTimestamp}
}

func iterateBlocks(blocks ...hbase.Block) iter.Seq2[hbase.Block, error] {
	return func(yield func(hbase.Block, error) bool) {
		for _, block := range blocks {
			if !yield(block, nil) {
				return
			}
		}
	}
}

func (f *fixture) tryMutate(mutation hbase.Mutation) error {
	_, err := f.table.Mutate(f.Context(), mutation, f.requestTime)
	return err
}

func (f *fixture) mutateRow(mutation hbase.Mutation) hbase.MutationResult {
	f.Helper()
	result, err := f.table.Mutate(f.Context(), mutation, f.requestTime)
	requireNoError(f.T, err)
	return result
}

func (f *fixture) putCells(row string, cells ...string) {
	f.mutateRow(newMutation(hbase.Put, row, cells...))
}

// addMarker writes a delete marker to row "r".
func (f *fixture) addMarker(cellType hbase.CellType, marker string) {
	mutation := newMutation(hbase.Delete, "r")
	mutation.Cells = parseCells("r", cellType, marker)
	f.mutateRow(mutation)
}

func (f *fixture) advanceTime(duration time.Duration) {
	f.requestTime = NewFixedTime(f.requestTime.Now().Add(duration), 0)
}

func (f *fixture) flushTable()   { requireNoError(f.T, f.table.Flush(f.requestTime)) }
func (f *fixture) compactTable() { requireNoError(f.T, f.table.Compact(f.requestTime)) }

func (f *fixture) tryLoad(isBulk bool, blocks ...hbase.Block) error {
	if isBulk {
		return f.table.BulkLoad(f.Context(), iterateBlocks(blocks...), f.requestTime)
	}
	return f.table.Load(f.Context(), iterateBlocks(blocks...), f.requestTime)
}

func (f *fixture) newFilteredScan(filterText string) hbase.Scan {
	f.Helper()
	tree, err := filter.ParseFilter(filterText)
	requireNoError(f.T, err)
	scan := fullScan
	scan.Filter = tree
	return scan
}

// tryScan reads each region in one page. It does not support scan.Limit.
func (f *fixture) tryScan(scan hbase.Scan) (cells []string, warning string, err error) {
	for {
		region := f.table.FindStartRegion(&scan)
		scanner, err := f.table.OpenScanner(region.ID, scan, f.requestTime)
		if err != nil {
			return nil, "", err
		}
		page, err := scanner.ReadPage(f.Context(), nil, 0, 0)
		scanner.Close()
		cells, warning = append(cells, formatCells(page.Cells)...), warning+page.Warning
		if err != nil || page.ScanEnded || !scan.AdvancePastRegion(region.Region) {
			return cells, warning, err
		}
	}
}

func (f *fixture) assertScan(scan hbase.Scan, expected string) {
	f.Helper()
	cells, _, err := f.tryScan(scan)
	if actual := strings.Join(cells, " "); err != nil || actual != expected {
		f.Errorf("the scan returned %q, %v; expected %q", actual, err, expected)
	}
}
