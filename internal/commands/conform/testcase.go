package conform

import (
	"iter"
	"slices"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/cellsort"
	"github.com/hbrun/hbrun/internal/target"
)

// A testCase is a table and a list of steps. It can always be written as a scenario file.
type testCase struct {
	schema hbase.Schema
	steps  []step
}

// An action is the key of a step in a scenario file.
type action string

const (
	actionPut       action = "put"
	actionDelete    action = "delete"
	actionIncrement action = "increment"
	actionAppend    action = "append"
	actionGet       action = "get"
	actionScan      action = "scan"
	actionLoad      action = "load"
	actionFlush     action = "flush"
	actionCompact   action = "compact"
	actionTruncate  action = "truncate"
	actionDescribe  action = "describe"
	actionSleep     action = "sleep"
)

// A step sets only the fields that its action uses.
type step struct {
	action action

	rows           [][]byte   // exactly one for a mutation
	cells          []stepCell // of a put, increment, append or load
	timestamp      int64      // of a put or delete
	deletesVersion bool       // deletes only the version at timestamp
	ttl            time.Duration
	check          *hbase.Check
	isBulk         bool
	// Scan contains the options of a scan or get, and the columns of a delete.
	hbase.Scan
}

// A stepCell is a cell to write. row and timestamp are set only in a load.
type stepCell struct {
	row, family, qualifier, value []byte
	timestamp                     int64
}

const (
	// A put with shortTTL is always followed by a sleep of sleepDuration, during which it expires.
	shortTTL      = 5 * time.Millisecond
	sleepDuration = 20 * time.Millisecond

	// compactionThresholdKey sets the number of files at which a store compacts automatically.
	compactionThresholdKey = "hbase.hstore.compaction.min"
	bloomPrefixLengthKey   = "RowPrefixBloomFilter.prefix_length"
)

func (s *step) isRead() bool { return s.action == actionGet || s.action == actionScan }

var mutationKinds = map[action]hbase.MutationKind{
	actionPut: hbase.Put, actionDelete: hbase.Delete, actionIncrement: hbase.Increment, actionAppend: hbase.Append,
}

func (s *step) buildMutation() hbase.Mutation {
	m := hbase.Mutation{Kind: mutationKinds[s.action], Row: s.rows[0], Timestamp: hbase.LatestTimestamp, TTL: s.ttl, Check: s.check}
	for _, c := range s.cells {
		m.Cells = m.Cells.AppendKeyValue(m.Row, c.family, c.qualifier, s.timestamp, hbase.TypePut, c.value)
	}
	for _, column := range s.Columns {
		m.Cells = m.Cells.AppendKeyValue(m.Row, column.Family, column.Qualifier, s.timestamp, s.getMarkerType(column), nil)
	}
	if len(m.Cells) == 0 {
		m.Timestamp = s.timestamp
	}
	return m
}

func (s *step) getMarkerType(column hbase.Column) hbase.CellType {
	switch {
	case column.WholeFamily && s.deletesVersion:
		return hbase.TypeDeleteFamilyVersion
	case column.WholeFamily:
		return hbase.TypeDeleteFamily
	case s.deletesVersion:
		return hbase.TypeDeleteVersion
	}
	return hbase.TypeDeleteColumn
}

// iterateLoadBlocks yields what a scenario's load with overwrite: true sends to its target: sorted
// cells, with only the last of those that share a row, column and timestamp.
func (s *step) iterateLoadBlocks() iter.Seq2[hbase.Block, error] {
	var block hbase.Block
	for _, c := range s.cells {
		block = block.AppendKeyValue(c.row, c.family, c.qualifier, c.timestamp, hbase.TypePut, c.value)
	}
	return cellsort.SortBlocks(func(yield func(hbase.Block, error) bool) { yield(block, nil) }, cellsort.Options{})
}

// listRequiredFeatures covers only the steps that modify the table. An unsupported read is skipped
// after it has failed.
func (s *step) listRequiredFeatures() []target.Feature {
	var features []target.Feature
	for feature, isRequired := range map[target.Feature]bool{
		target.Flush:         s.action == actionFlush,
		target.Compact:       s.action == actionCompact,
		target.Truncate:      s.action == actionTruncate,
		target.BulkLoad:      s.isBulk,
		target.CellTTL:       s.ttl > 0,
		target.DeleteVersion: s.deletesVersion,
		target.CheckedDelete: s.action == actionDelete && s.check != nil,
		target.FilterCheck:   s.check != nil && s.check.Filter != nil,
	} {
		if isRequired {
			features = append(features, feature)
		}
	}
	return features
}

// removeTimingDependentSteps removes each step that could trigger an automatic compaction, and each
// put with shortTTL that no sleep follows.
func (t testCase) removeTimingDependentSteps() testCase {
	maxFileCount := 6
	if slices.ContainsFunc(t.schema.Families, func(f hbase.Family) bool { return f.Config[compactionThresholdKey] == "" }) {
		maxFileCount = 2
	}
	// Both are upper bounds for every store. memstoreCount is 1 if a memstore may have cells.
	fileCount, memstoreCount := 0, 0
	return t.removeSteps(func(i int) bool {
		s, newFileCount, newMemstoreCount := &t.steps[i], fileCount, memstoreCount
		switch {
		case s.action == actionFlush:
			newFileCount, newMemstoreCount = fileCount+memstoreCount, 0
		case s.isBulk:
			newFileCount = fileCount + memstoreCount + 1 // only the regions that receive a file are flushed
		case s.action == actionCompact:
			newFileCount = min(fileCount, 1)
		case s.action == actionTruncate:
			newFileCount, newMemstoreCount = 0, 0
		case !s.isRead():
			newMemstoreCount = 1
		}
		isBeforeSleep := i+1 < len(t.steps) && t.steps[i+1].action == actionSleep
		if newFileCount > maxFileCount || s.ttl == shortTTL && !isBeforeSleep {
			return true
		}
		fileCount, memstoreCount = newFileCount, newMemstoreCount
		return false
	})
}

// removeSteps calls shouldRemove with each step index, in ascending order.
func (t testCase) removeSteps(shouldRemove func(index int) bool) testCase {
	reduced := testCase{schema: t.schema}
	for i, s := range t.steps {
		if !shouldRemove(i) {
			reduced.steps = append(reduced.steps, s)
		}
	}
	return reduced
}

// useBasicSchema returns the test case without the splits and attributes that a Thrift 1 gateway cannot set.
func (t testCase) useBasicSchema() testCase {
	schema := hbase.Schema{Name: t.schema.Name}
	for _, original := range t.schema.Families {
		family := hbase.NewFamily(original.Name)
		family.Versions, family.TTLSeconds = original.Versions, original.TTLSeconds
		schema.Families = append(schema.Families, family)
	}
	return testCase{schema, t.steps}
}
