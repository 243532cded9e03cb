package expect

import (
	"cmp"
	"context"
	"slices"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/inverse"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/spec"
)

// compileAudit compiles each and same_as, which check a read of any size in parallel.
func (c *Compiler) compileAudit(scope expression.Scope, step *spec.Step, compiled action.Action, e *Expectation) {
	var query *spec.Query
	switch {
	case e.node.Each == nil && e.node.SameAs == nil:
		return
	case step.Scan != nil:
		query = &step.Scan.Query
	case step.Get != nil:
		query = &step.Get.Query
	default:
		return // ValidateKeys reports it
	}
	e.audit = action.NewAudit(scope, query, e.node.SameAs != nil)
	e.dependsOnData[eachKey], e.dependsOnData[sameAsKey] = true, true
	compiled.ResultUsage.Result = compiled.ResultUsage.Result || e.value != nil
	if e.node.Each != nil {
		e.each = c.compileEach(scope, e.node.Each, compiled, query.Columns != nil)
	}
	if e.node.SameAs != nil {
		e.sameAs = c.compileSameAs(scope, step, compiled, query)
	}
}

// executeAudit is ExecuteRead that also evaluates each and same_as.
func (e *Expectation) executeAudit(r *action.Runtime, read *action.Read, usage *action.ResultUsage, sink action.RowSink, coverage *Coverage, outcome *Outcome) (received action.ReadResult, err error) {
	var each *eachEvaluation
	if e.each != nil {
		each, err = e.each.startEvaluation(r, read)
		if err != nil {
			return received, newEvaluationError(e.node.Each.Pos, err)
		}
	}
	var comparison *tableComparison
	if e.sameAs != nil {
		comparison, err = e.startTableComparison(r, read)
		if err != nil {
			return received, newEvaluationError(e.node.SameAs.Pos, err)
		}
		defer comparison.releaseResources()
	}
	received, err = r.ExecuteAudit(e.audit, read, usage, sink, func(ctx context.Context, segment *action.Segment) error {
		pageIndex := 0
		checkRows := func(rows hbase.Block) error {
			if each == nil {
				return nil
			}
			pageIndex++
			return each.submitRows([2]int{segment.Index, pageIndex}, rows)
		}
		if comparison != nil {
			return comparison.compareSegment(ctx, segment, checkRows)
		}
		return segment.ReadRows(ctx, checkRows)
	})
	if each != nil {
		err = cmp.Or(each.waitForWorkers(), err)
	}
	if err != nil {
		return received, err
	}
	if each != nil {
		each.reportOffenders(received.Count, coverage, outcome)
	}
	if comparison != nil {
		comparison.reportDifferences(coverage, outcome)
	}
	return received, nil
}

// listKeyFields returns the fields of a row key that is not readable text, and else nil.
func listKeyFields(env *expression.Env, table *action.Table, key []byte) (fields []result.Named) {
	if inverse.IsBinary(string(key)) {
		for _, field := range table.DecodeKey(env, key) {
			fields = append(fields, result.Named{Name: field.Name, Value: field.Text})
		}
	}
	return fields
}

// addKeyFields sets the fields of each difference, whose row keys are keys.
func addKeyFields(env *expression.Env, table *action.Table, differences *result.Diff, keys [][]byte) {
	for i, key := range keys {
		differences.Differences[i].Fields = listKeyFields(env, table, key)
	}
}

// A columnFilter removes the cells of the columns that ignore lists. It belongs to one goroutine.
type columnFilter struct{ ignored projection }

// newColumnFilter returns nil, which removes nothing, if columns is empty.
func newColumnFilter(columns []hbase.Column) *columnFilter {
	if len(columns) == 0 {
		return nil
	}
	return &columnFilter{projection{query: &hbase.Query{Columns: slices.Clip(columns)}}}
}

func (f *columnFilter) isIgnored(cell hbase.Cell) bool {
	return f != nil && f.ignored.selectsColumn(cell)
}

// filterRow returns a block that is valid until the next call. It is empty if all cells are ignored.
func (f *columnFilter) filterRow(row hbase.Block) hbase.Block {
	if f == nil {
		return row
	}
	f.ignored.buffer = f.ignored.buffer[:0]
	for cell := range row.IterateCells() {
		if !f.isIgnored(cell) {
			f.ignored.buffer = f.ignored.buffer.AppendCell(cell)
		}
	}
	return f.ignored.buffer
}
