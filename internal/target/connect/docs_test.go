package connect

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

// A probe makes a request that a target may not support.
type probe func(context.Context, target.Session, target.Table) error

func newSchemaProbe(modify func(*hbase.Schema, *hbase.Family)) probe {
	return func(ctx context.Context, session target.Session, _ target.Table) error {
		schema := hbase.Schema{Name: rand.Text(), Families: []hbase.Family{hbase.NewFamily("f")}}
		modify(&schema, &schema.Families[0])
		_, err := session.OpenTable(ctx, schema)
		return err
	}
}

func newWriteProbe(kind hbase.MutationKind, check *hbase.Check, timestamp int64, qualifiers ...string) probe {
	mutation := hbase.Mutation{Kind: kind, Row: []byte("r"), Timestamp: hbase.LatestTimestamp, Check: check}
	for _, qualifier := range qualifiers {
		mutation.Cells = mutation.Cells.AppendKeyValue(mutation.Row, []byte("f"), []byte(qualifier), timestamp, hbase.TypePut, make([]byte, 8))
	}
	return func(ctx context.Context, _ target.Session, table target.Table) error {
		_, err := table.Mutate(ctx, mutation)
		return err
	}
}

func newReadProbe(filterText string, versions int, minTimestamp int64) probe {
	return func(ctx context.Context, _ target.Session, table target.Table) error {
		parsed, err := filter.ParseFilter(filterText)
		if err == nil {
			query := hbase.Query{Filter: parsed, Versions: versions, TimeRange: hbase.TimeRange{From: minTimestamp, To: 9}}
			_, err = table.Scan(ctx, hbase.Scan{Query: query}, func(hbase.Block) error { return nil })
		}
		return err
	}
}

// listProbes covers the documented features that are not a target.Feature.
func listProbes() map[string][]probe {
	absenceCheck := &hbase.Check{Family: []byte("f"), Qualifier: []byte("a")}
	return map[string][]probe{
		"splits": {newSchemaProbe(func(s *hbase.Schema, _ *hbase.Family) { s.Splits = [][]byte{{'m'}} })},
		"min_versions, keep_deleted_cells, data_block_encoding, blocksize": {
			newSchemaProbe(func(_ *hbase.Schema, f *hbase.Family) { f.MinVersions, f.Versions, f.TTLSeconds = 1, 2, 60 }),
			newSchemaProbe(func(_ *hbase.Schema, f *hbase.Family) { f.KeepDeletedCells = "TRUE" }),
			newSchemaProbe(func(_ *hbase.Schema, f *hbase.Family) { f.DataBlockEncoding = "DIFF" }),
			newSchemaProbe(func(_ *hbase.Schema, f *hbase.Family) { f.BlockSize = 4096 }),
		},
		"config in a family":            {newSchemaProbe(func(_ *hbase.Schema, f *hbase.Family) { f.Config = map[string]string{"BLOCKCACHE": "false"} })},
		"an increment of several cells": {newWriteProbe(hbase.Increment, nil, hbase.LatestTimestamp, "a", "b")},
		"check in a put that has several cells or a timestamp": {
			newWriteProbe(hbase.Put, absenceCheck, hbase.LatestTimestamp, "a", "b"), newWriteProbe(hbase.Put, absenceCheck, 1, "a"),
		},
		"filter together with versions, or with a time_range that does not start at 0": {
			newReadProbe("KeyOnlyFilter()", 2, 0), newReadProbe("KeyOnlyFilter()", 1, 1),
		},
		"hbrun's extensions of the filter language": {
			newReadProbe("FuzzyRowFilter('a', '\x00')", 1, 0), newReadProbe("MultiRowRangeFilter('a', true, 'b', true)", 1, 0),
			newReadProbe("SKIP ValueFilter(=, 'long:1')", 1, 0), newReadProbe("ValueFilter(=, 'bitand:a')", 1, 0),
			newReadProbe("ColumnPaginationFilter(1, 'q')", 1, 0), newReadProbe("FirstKeyValueMatchingQualifiersFilter('q')", 1, 0),
		},
	}
}

// readFeatureTable returns the cells of the feature table in targets.md, by feature and column.
func readFeatureTable(t *testing.T) map[string]map[string]string {
	page, err := os.ReadFile("../../../docs/targets.md")
	requireNoError(t, err)
	_, text, _ := strings.Cut(strings.ReplaceAll(string(page), "`", ""), "| Feature | ")
	text, _, _ = strings.Cut(text, "\n\n")
	lines := strings.Split(text, "\n")
	splitCells := func(line string) []string { return strings.Split(strings.Trim(line, "| "), " | ") }
	table := map[string]map[string]string{}
	for _, line := range lines[2:] {
		row := splitCells(line)
		table[row[0]] = map[string]string{}
		for i, column := range splitCells(lines[0]) {
			table[row[0]][column] = row[i+1]
		}
	}
	return table
}

func TestDocumentedFeaturesMatchTargets(t *testing.T) {
	rows := readFeatureTable(t)
	if expected := len(target.Features) + len(listProbes()); len(rows) != expected {
		t.Errorf("the table has %d rows, expected %d (one per feature and probe)", len(rows), expected)
	}
	getGatewayURL := func(options thriftconfig.Options) func(*testing.T) string {
		return func(t *testing.T) string { return hbasetest.GetSharedGateway(t, options).FormatURL() }
	}
	for column, getTargetName := range map[string]func(*testing.T) string{
		"Embedded":         func(*testing.T) string { return Embedded },
		"Native":           func(t *testing.T) string { return hbasetest.GetSharedServer(t).GetURL() },
		"Thrift 1":         getGatewayURL(thriftconfig.Options{}),
		"Thrift 2":         getGatewayURL(thriftconfig.Options{Version2: true, Compact: true}),
		"Thrift 2, framed": getGatewayURL(thriftconfig.Options{Version2: true, Framed: true}),
	} {
		t.Run(column, func(t *testing.T) {
			backend, session := openSession(t, getTargetName(t))
			assertDocumented := func(feature string, isUnsupported bool) {
				expected := map[bool]string{false: "yes", true: "no"}[isUnsupported]
				isCheckedBeforeRun := slices.Contains(target.Features, target.Feature(feature))
				if row := rows[feature]; row[column] != expected || isCheckedBeforeRun != (row["Known"] == "before the run") {
					t.Errorf("feature %s: actual support is %q, but the documented row is %v", feature, expected, row)
				}
			}
			for _, feature := range target.Features {
				assertDocumented(string(feature), backend.CheckFeature(feature) != nil)
			}
			table, err := session.OpenTable(t.Context(), hbase.Schema{Name: "t", Families: []hbase.Family{hbase.NewFamily("f")}})
			requireNoError(t, err)
			for feature, requests := range listProbes() {
				for _, request := range requests {
					err := request(t.Context(), session, table)
					_, isUnsupported := errors.AsType[*hbase.UnsupportedError](err)
					if !isUnsupported {
						requireNoError(t, err)
					}
					assertDocumented(feature, isUnsupported)
				}
			}
		})
	}
}
