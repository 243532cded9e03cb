package expect

import (
	"slices"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/diff"
	"github.com/hbrun/hbrun/internal/support/memory"
	"github.com/hbrun/hbrun/spec"
)

// A rowMatcher compares a read's rows with one key of the expectation, as they arrive.
type rowMatcher struct {
	key      key
	pos      spec.Pos
	match    diff.Match
	comparer diff.Comparer
	// records and actualFilter are set for the records key.
	records      *expectedRecords
	actualFilter *columnFilter
}

func (m *rowMatcher) addRow(row hbase.Block) error {
	switch m.key {
	case keysKey:
		return m.comparer.AddRow(row.GetRowKey(), nil)
	case valuesKey:
		for cell := range row.IterateCells() {
			if cell.GetType() != hbase.TypePut {
				continue // a delete marker has no value
			}
			if err := m.comparer.AddRow(cell.GetValue(), nil); err != nil {
				return err
			}
		}
		return nil
	case recordsKey:
		row = m.actualFilter.filterRow(row)
		if len(row) == 0 {
			return nil
		}
		if m.actualFilter != nil && m.records.pending != nil {
			row = slices.Clone(row) // the filter reuses its buffer, and a pending comparer retains rows
		}
	}
	return m.comparer.AddRow(row.GetRowKey(), row)
}

func (m *rowMatcher) finishComparison(env *expression.Env, table *action.Table, coverage *Coverage, outcome *Outcome) error {
	differences, details, err := m.comparer.FinishComparison()
	if err == nil && m.records != nil {
		err = m.records.checkExpectedSide(coverage, outcome)
	}
	if err != nil {
		return newEvaluationError(m.pos, err)
	}
	coverage.recordExpectedSize(m.key, differences.Expected, m.match)
	if differences.Expected == 0 && details.HasRowsBeyondLimit {
		coverage.beyondLimit.Set()
	}
	if !differences.Empty() {
		outcome.addMismatch(m.key, func() result.Problem {
			problem := NewProblem(m.pos, result.Failed, "the "+differences.Unit+"s differ from those expected")
			if m.records != nil {
				m.records.addSourceRecords(differences, details.Keys)
				problem.Hint = m.records.formatHint(differences)
			}
			if m.key != valuesKey {
				addKeyFields(env, table, differences, details.Keys)
			}
			problem.Diff = differences
			return problem
		})
	}
	return nil
}

func (e *Expectation) compareRead(r *action.Runtime, compiled *action.Action, coverage *Coverage, outcome *Outcome) error {
	read, err := compiled.PrepareRead(r)
	if err != nil {
		return err
	}
	if e.audit != nil {
		e.audit.ApplyDefaults(read)
	}
	matchers, err := e.createMatchers(r, read)
	if err != nil {
		return newEvaluationError(e.node.Pos, err)
	}
	if e.records != nil {
		if compiled.Table == nil || compiled.Columns == nil { // or else it was checked at compile time
			if diagnostic := e.compiler.findUnwritableColumn(read.Table.Table, read.Query.Columns, compiled.ColumnsPos); diagnostic != nil {
				return diagnostic
			}
		}
		matcher, err := e.createRecordsMatcher(r, read)
		if err != nil {
			return newEvaluationError(e.node.Pos, err)
		}
		defer matcher.records.releaseResources()
		matchers = append(matchers, matcher)
	}
	var sink action.RowSink
	if len(matchers) > 0 {
		sink = func(row hbase.Block) error {
			for _, matcher := range matchers {
				if err := matcher.addRow(row); err != nil {
					return newEvaluationError(matcher.pos, err)
				}
			}
			return nil
		}
	}
	var received action.ReadResult
	if e.audit == nil {
		received, err = r.ExecuteRead(read, compiled.ResultUsage, sink)
	} else {
		received, err = e.executeAudit(r, read, compiled.ResultUsage, sink, coverage, outcome)
	}
	if err != nil {
		return err
	}
	outcome.Result = received.Value
	if len(matchers) > 0 || e.audit != nil {
		outcome.RowsCompared = received.Count
	} else if e.value != nil {
		outcome.RowsCompared = min(received.Count, 1)
	}
	for _, matcher := range matchers {
		if err := matcher.finishComparison(r.Env, read.Table, coverage, outcome); err != nil {
			return err
		}
	}
	return e.compareScalars(r, received.GetFirstValue(), value.NewInt(received.Count), coverage, outcome)
}

func (e *Expectation) newDiffOptions(env *expression.Env, read *action.Read) (diff.Options, error) {
	match, err := e.match.Eval(env)
	options := diff.Options{Match: match, ReadLimit: read.GetLimit()}
	if read.Scan != nil {
		options.KeyOrder = read.Scan.CompareKeys
	}
	return options, err
}

// createMatchers computes the expected side of rows, keys and values, before the read is sent.
func (e *Expectation) createMatchers(r *action.Runtime, read *action.Read) (matchers []*rowMatcher, err error) {
	if !e.rows.IsSet() && e.keys == nil && e.values == nil {
		return nil, nil
	}
	defer r.EndOverhead(r.StartOverhead())
	options, err := e.newDiffOptions(r.Env, read)
	if err != nil {
		return nil, err
	}
	match := options.Match
	if e.rows.IsSet() {
		rows, err := e.rows.Eval(r.Env)
		if err == nil {
			err = e.rows.AttachPosition(rows.validateForMatch(match))
		}
		if err != nil {
			return nil, err
		}
		matchers = append(matchers, &rowMatcher{key: rowsKey, pos: e.node.Rows.Pos, match: match, comparer: diff.NewListComparer(rows.rows, options)})
	}
	if e.keys != nil {
		keys, err := encodeItems(r.Env, e.keys, func(item value.Value) ([]byte, error) {
			key, err := read.Table.BuildKey(r.Env, item, false)
			return key.Bytes, generators.AttachPosition(e.keys.Pos, err)
		})
		if err != nil {
			return nil, err
		}
		options.Unit = "key"
		matchers = append(matchers, &rowMatcher{key: keysKey, pos: e.keys.Pos, match: match, comparer: diff.NewItemComparer(keys, options)})
	}
	if e.values != nil {
		values, err := encodeItems(r.Env, e.values, func(item value.Value) ([]byte, error) {
			bytes, err := action.EncodeCellValue(item)
			if err != nil {
				return nil, e.values.Pos.NewDiagnostic("%v", item.NewTypeError("a cell's value")).WithHint("select converts a dataset's records to values")
			}
			return bytes, nil
		})
		if err != nil {
			return nil, err
		}
		matchers = append(matchers, &rowMatcher{key: valuesKey, pos: e.values.Pos, match: match, comparer: diff.NewItemComparer(values, diff.Options{Match: match, Unit: "value"})})
	}
	return matchers, nil
}

const streamingHint = "to check a large table, scan it and expect records without an order, which spill to disk"

func encodeItems(env *expression.Env, source *generators.Source, encode func(value.Value) ([]byte, error)) (items [][]byte, err error) {
	budget := memory.Budget{Subject: "the expected items", Hint: streamingHint}
	err = source.StreamItems(env, func(batch generators.Batch) error {
		for _, item := range batch.GetItems() {
			bytes, err := encode(item)
			if err == nil {
				err = budget.AddItem(len(bytes))
			}
			if err != nil {
				return err
			}
			items = append(items, bytes)
		}
		return nil
	})
	return items, err
}
