package history

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// A Violation is a part of a row's history that has no linearization, whatever the row contained before.
type Violation struct {
	// Table is the declared name, and Row is escaped.
	Table, Row string
	// Calls has the period and the description of each call, by their start.
	Calls []result.Named
}

// cutHistory returns the operations between two positions in the order of events. If operations is
// linearizable, so is the result: a write that spans a boundary becomes optional, and a read is dropped.
func cutHistory(operations []*operation, from, to int64) (part []*operation) {
	for _, o := range operations {
		switch {
		case o.callOrder > to, o.returnOrder < from && !o.isOptional:
		case o.callOrder >= from && o.returnOrder <= to:
			part = append(part, o)
		case o.mayWrite():
			part = append(part, o.makeOptional())
		}
	}
	return part
}

// shrinkViolation returns the shortest period of an illegal history that is still illegal, without the
// reads and the columns that it does not need. At the deadline, it returns what it has.
func shrinkViolation(operations []*operation, deadline time.Time) []*operation {
	var ignoredColumns []hbase.Column
	tryPart := func(part []*operation, ignored []hbase.Column) bool {
		isIllegal := checkOperations(part, ignored, deadline) == porcupine.Illegal
		if isIllegal {
			operations, ignoredColumns = part, ignored
		}
		return isIllegal
	}
	// Each search narrows operations as it proceeds, so its result is not needed.
	searchBoundary := func(getPosition func(*operation) int64, cutAt func(all []*operation, position int64) []*operation) {
		all := slices.SortedFunc(slices.Values(operations), func(a, b *operation) int { return cmp.Compare(getPosition(a), getPosition(b)) })
		sort.Search(len(all), func(i int) bool { return tryPart(cutAt(all, getPosition(all[i])), ignoredColumns) })
	}
	searchBoundary(func(o *operation) int64 { return o.returnOrder }, func(all []*operation, to int64) []*operation { return cutHistory(all, 0, to) })
	for _, column := range newModelBuilder(operations, nil).columns {
		if time.Now().Before(deadline) {
			tryPart(operations, append(slices.Clip(ignoredColumns), column))
		}
	}
	builder := newModelBuilder(operations, ignoredColumns)
	operations = slices.DeleteFunc(slices.Clone(operations), func(o *operation) bool {
		t := builder.buildTransition(o)
		return len(t.effects) == 0 && (t.checkedColumn < 0 || o.isOptional)
	})
	searchBoundary(func(o *operation) int64 { return -o.callOrder }, func(all []*operation, from int64) []*operation { return cutHistory(all, -from, math.MaxInt64) })
	slices.SortFunc(operations, func(a, b *operation) int { return cmp.Compare(a.callOrder, b.callOrder) })
	for _, o := range operations {
		if !o.mayWrite() {
			tryPart(removeOperation(operations, o), ignoredColumns)
		}
	}
	return operations
}

func describeCalls(operations []*operation) (calls []result.Named) {
	for _, o := range operations {
		period := fmt.Sprintf("%.6fs to %.6fs", o.start.Seconds(), o.end.Seconds())
		calls = append(calls, result.Named{Name: period, Value: o.describeRequest() + o.describeOutcome()})
	}
	return calls
}

var kindNames = map[hbase.MutationKind]string{hbase.Put: "put", hbase.Delete: "delete", hbase.Increment: "increment", hbase.Append: "append"}

func (o *operation) describeRequest() string {
	if o.isCheckpoint {
		return "get by hbrun"
	}
	if o.mutation == nil {
		return "get" + formatColumns(o.columns)
	}
	var parts []string
	for _, part := range o.mutation.ListParts() {
		if part.Kind == hbase.Delete {
			parts = append(parts, kindNames[part.Kind]+formatColumns(listColumns(&part)))
		} else {
			parts = append(parts, kindNames[part.Kind]+" "+formatCells(part.Cells))
		}
	}
	request := strings.Join(parts, " and ")
	if check := o.mutation.Check; check != nil && len(check.Value) == 0 {
		request += " if " + formatColumn(getCheckedColumn(check)) + " is absent"
	} else if check != nil {
		request += " if " + formatColumn(getCheckedColumn(check)) + " is " + formatValue(check.Value)
	}
	return request
}

func (o *operation) describeOutcome() string {
	switch {
	case o.isOptional:
		return ", which may or may not take effect here"
	case o.mutation != nil && !o.isApplied:
		return " was not applied"
	case !o.hasResponse:
		return ""
	case len(o.response) == 0:
		return " returned no cells"
	}
	return " returned " + formatCells(o.response)
}

func formatColumn(column hbase.Column) string {
	switch {
	case column.Family == nil:
		return "the row"
	case column.WholeFamily:
		return escape.FormatBinary(column.Family)
	}
	return escape.FormatBinary(getColumnKey(column))
}

func formatColumns(columns []hbase.Column) (text string) {
	for i, column := range columns {
		text += strings.Repeat(",", min(i, 1)) + " " + formatColumn(column)
	}
	return text
}

func formatCells(cells hbase.Block) string {
	var texts []string
	for cell := range cells.IterateCells() {
		texts = append(texts, formatColumn(getColumn(cell))+"="+formatValue(cell.GetValue()))
	}
	return strings.Join(texts, ", ")
}

// formatValue shows a value that looks like a counter as a number, and both ends of a long one.
func formatValue(value []byte) string {
	const bytesPerEnd = 24
	switch {
	case len(value) == counterSize && (value[0] == 0 || value[0] == 0xFF):
		return fmt.Sprint(decodeCounter(string(value)))
	case len(value) > 2*bytesPerEnd:
		return fmt.Sprintf("'%s...%s' (%d bytes)", escape.FormatBinary(value[:bytesPerEnd]), escape.FormatBinary(value[len(value)-bytesPerEnd:]), len(value))
	}
	return "'" + escape.FormatBinary(value) + "'"
}
