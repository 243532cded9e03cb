package history

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
)

// An operation is one call on one row.
type operation struct {
	// mutation is nil for a read, which selects columns. No columns select the entire row.
	mutation *hbase.Mutation
	columns  []hbase.Column
	// isCheckpoint marks a read by the recorder itself.
	isCheckpoint bool

	// callOrder and returnOrder are the positions of the call and its return among all such events.
	callOrder, returnOrder int64
	// start and end count from the start of the recording.
	start, end time.Duration

	// isOptional marks a write that may take effect at any time after its call, or never.
	isOptional bool
	isApplied  bool
	// response has the cells that the call returned, if hasResponse is true.
	response    hbase.Block
	hasResponse bool
}

// makeOptional returns a copy of a write without its outcome.
func (o *operation) makeOptional() *operation {
	optional := *o
	optional.isOptional, optional.hasResponse, optional.response = true, false, nil
	return &optional
}

// mayWrite is false for a read, and for a write whose check was false.
func (o *operation) mayWrite() bool { return o.mutation != nil && (o.isOptional || o.isApplied) }

// getSize estimates the bytes that o retains.
func (o *operation) getSize() int {
	const overhead = 160
	size := overhead + len(o.response)
	if o.mutation != nil {
		for _, part := range o.mutation.ListParts() {
			size += overhead + len(part.Cells)
		}
	}
	return size
}

// An UnsupportedError names what a history cannot contain, because the model has only the current
// value of each column.
type UnsupportedError string

func (e UnsupportedError) Error() string {
	return "consistency: linearizable cannot check " + string(e)
}

func validateQuery(query hbase.Query) error {
	query.Columns, query.SkipsBlockCache = nil, false
	switch {
	case query.Filter != nil:
		return UnsupportedError("a get with filter")
	case query.Versions != 1:
		return UnsupportedError("a get with versions")
	case query.TimeRange != hbase.AllTime:
		return UnsupportedError("a get with time_range")
	case query.Raw:
		return UnsupportedError("a get with raw")
	case !reflect.DeepEqual(query, hbase.Query{Versions: 1, TimeRange: hbase.AllTime}):
		return UnsupportedError("a get with options other than columns")
	}
	return nil
}

func validateMutation(mutation *hbase.Mutation) error {
	if mutation.Check != nil && mutation.Check.Filter != nil {
		return UnsupportedError("a check with filter")
	}
	var written []hbase.Column
	for _, part := range mutation.ListParts() {
		hasTimestamp := len(part.Cells) == 0 && part.Timestamp != hbase.LatestTimestamp
		for cell := range part.Cells.IterateCells() {
			if cell.GetType() == hbase.TypeDeleteVersion || cell.GetType() == hbase.TypeDeleteFamilyVersion {
				return UnsupportedError("a delete with version")
			}
			hasTimestamp = hasTimestamp || cell.GetTimestamp() != hbase.LatestTimestamp
		}
		columns := listColumns(&part)
		switch {
		case hasTimestamp:
			return UnsupportedError("a write with timestamp")
		case part.TTL > 0:
			return UnsupportedError("a write with ttl")
		case haveOverlap(written, columns):
			return UnsupportedError("a mutate that changes a column twice")
		}
		written = append(written, columns...)
	}
	return nil
}

// entireRow is the column of a delete without cells.
var entireRow = hbase.Column{WholeFamily: true}

func getColumn(cell hbase.Cell) hbase.Column {
	return hbase.Column{Family: cell.GetFamily(), Qualifier: cell.GetQualifier(), WholeFamily: cell.GetType() == hbase.TypeDeleteFamily}
}

func getCheckedColumn(check *hbase.Check) hbase.Column {
	return hbase.Column{Family: check.Family, Qualifier: check.Qualifier}
}

// listColumns returns what one part of a mutation changes.
func listColumns(part *hbase.Mutation) (columns []hbase.Column) {
	if len(part.Cells) == 0 {
		return []hbase.Column{entireRow}
	}
	for cell := range part.Cells.IterateCells() {
		columns = append(columns, getColumn(cell))
	}
	return columns
}

func containsColumn(selection, column hbase.Column) bool {
	return selection.Family == nil || bytes.Equal(selection.Family, column.Family) && (selection.WholeFamily || bytes.Equal(selection.Qualifier, column.Qualifier))
}

func haveOverlap(a, b []hbase.Column) bool {
	return slices.ContainsFunc(a, func(x hbase.Column) bool {
		return slices.ContainsFunc(b, func(y hbase.Column) bool { return containsColumn(x, y) || containsColumn(y, x) })
	})
}

// A writeClass is a kind of write with its columns.
//
// HBase orders writes by their timestamps, and not by when they are applied. A delete hides a put of the
// same millisecond, and an increment or append can get a timestamp that is ahead of the clock, which hides
// later puts and deletes. Two writes are therefore linearizable only if they have the same class, have no
// column in common, or are separated in time. The recorder enforces that separation.
type writeClass struct {
	key     string
	columns []hbase.Column
	// activeCount is the number of writes in progress. By safeAt, the server's clock has passed the
	// timestamps of the others.
	activeCount int
	safeAt      time.Time
}

func newWriteClass(mutation *hbase.Mutation) *writeClass {
	class := &writeClass{}
	var keys []string
	addColumns := func(kind hbase.MutationKind, columns ...hbase.Column) {
		for _, column := range columns {
			class.columns, keys = append(class.columns, column), append(keys, fmt.Sprint(kind, " ", formatColumn(column)))
		}
	}
	for _, part := range mutation.ListParts() {
		addColumns(part.Kind, listColumns(&part)...)
	}
	if mutation.Check != nil { // a conditional put inherits the timestamp of the checked cell
		addColumns(mutation.Kind, getCheckedColumn(mutation.Check))
	}
	slices.Sort(keys)
	class.key = strings.Join(slices.Compact(keys), "\n")
	return class
}
