package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

// concurrentGets is the number of concurrent single gets, for hbrun and for the peer.
const concurrentGets = 16

// A tableShape describes a table in the format of PerformanceEvaluation. It is the data of the templates in
// files/rows.
type tableShape struct {
	Table                             string
	Rows, Columns, ValueSize, Regions int
}

// rowsPerGet is the ratio of table rows to measured gets.
const rowsPerGet = 5

// scaleShape applies -scale, and rounds Rows to a multiple of every thread count of the peer.
func (b *benchmark) scaleShape(s tableShape) tableShape {
	const step = concurrentGets * rowsPerGet
	s.Rows = max(step, b.scaleCount(s.Rows)/step*step)
	return s
}

// CountGets returns the number of rows that are read by key.
func (s tableShape) CountGets() int { return s.Rows / rowsPerGet }

// GetWorkerCount exposes concurrentGets to the templates.
func (tableShape) GetWorkerCount() int { return concurrentGets }

// ListSplits returns the split keys of equal regions.
func (s tableShape) ListSplits() (keys []string) {
	regions := min(s.Regions, s.Rows)
	for i := 1; i < regions; i++ {
		keys = append(keys, fmt.Sprintf("%026d", s.Rows/regions*i))
	}
	return keys
}

func (s tableShape) String() string {
	return fmt.Sprintf("%s rows of %s x %s bytes in %d regions", formatCount(s.Rows), formatCount(s.Columns), formatCount(s.ValueSize), len(s.ListSplits())+1)
}

func (b *benchmark) writeScenarios(s tableShape) error {
	entries, err := fs.ReadDir(files, "files/rows")
	for _, entry := range entries {
		_, renderErr := b.renderTemplate("rows/"+entry.Name(), s, s.Table, entry.Name())
		err = errors.Join(err, renderErr)
	}
	return err
}

// measureScenario measures the scenario file of s on the server.
func (b *benchmark) measureScenario(ctx context.Context, s tableShape, file string, args ...string) (sample, error) {
	address, err := b.ensureServer(ctx)
	if err != nil {
		return sample{}, err
	}
	return b.measureRun(ctx, address, append(args, "--allow-writes", filepath.Join(b.workDirectory, s.Table, file))...)
}

// runWithTable calls runWithClientTable for the real HBase.
func (b *benchmark) runWithTable(ctx context.Context, s tableShape, use func(target.Table) error) error {
	if _, err := b.ensureServer(ctx); err != nil {
		return err
	}
	return runWithClientTable(ctx, b.client, s, use)
}

// runWithClientTable creates an empty table, calls use, and drops the table. Only use is measured.
func runWithClientTable(ctx context.Context, client target.Target, s tableShape, use func(target.Table) error) (err error) {
	session, err := client.OpenSession(ctx, target.SessionOptions{ID: strings.ToLower(rand.Text()[:12])})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close(context.WithoutCancel(ctx))) }()
	schema := hbase.Schema{Name: s.Table, Ownership: hbase.Exact, Families: []hbase.Family{hbase.NewFamily("info0")}}
	for _, key := range s.ListSplits() {
		schema.Splits = append(schema.Splits, []byte(key))
	}
	table, err := session.OpenTable(ctx, schema)
	if err != nil {
		return err
	}
	return use(table)
}

// checkPeerRows verifies that the peer's load wrote its rows. The peer samples keys with replacement,
// so about 63% of them are present.
func checkPeerRows(ctx context.Context, s tableShape, table target.Table) error {
	rows := 0
	fullScan := hbase.Scan{Query: hbase.Query{Versions: 1, TimeRange: hbase.AllTime}, IncludeStart: true}
	_, err := table.Scan(ctx, fullScan, func(block hbase.Block) error {
		for row := range block.IterateRows() {
			size := 0
			for cell := range row.IterateCells() {
				size += len(cell.GetValue())
			}
			rows++
			if size != s.Columns*s.ValueSize {
				return fmt.Errorf("the peer's row %s has %d bytes of values, expected %d", row.GetRowKey(), size, s.Columns*s.ValueSize)
			}
		}
		return nil
	})
	const distinct = 0.632
	if expected := distinct * float64(s.Rows); err == nil && math.Abs(float64(rows)-expected) > 2*math.Sqrt(float64(s.Rows)) {
		err = fmt.Errorf("the peer wrote %d rows, but %d random writes produce about %.0f", rows, s.Rows, expected)
	}
	return err
}
