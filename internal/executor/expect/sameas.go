package expect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/diff"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// A sameAsCheck is the table from which a read must return the same rows.
type sameAsCheck struct {
	table expression.Setting[string]
	// target is nil for the run's own target.
	target expression.Setting[target.Opener]
}

const selfComparisonMessage = "same_as names the table that the step reads, so the two could not differ"

func (c *Compiler) compileSameAs(scope expression.Scope, step *spec.Step, compiled action.Action, query *spec.Query) *sameAsCheck {
	node := step.Expect.SameAs
	check := &sameAsCheck{
		table: action.CompileSetting(scope, node.Table, "", value.Value.ToText),
		target: action.CompileSetting(scope, node.Target, nil, func(v value.Value) (target.Opener, error) {
			name, err := v.ToText()
			if err != nil || name == "" {
				return nil, err
			}
			if _, err := os.Stat(node.Target.ResolvePath(name)); err == nil && strings.ContainsAny(name, "./") {
				name = node.Target.ResolvePath(name)
			}
			if c.ParseTarget == nil {
				return func(context.Context) (target.Target, error) { return nil, errors.ErrUnsupported }, nil
			}
			return c.ParseTarget(name)
		}),
	}
	if query.Versions == nil && step.Scan != nil {
		c.RequireFeature(target.ScanVersions, node.Pos)
	} else if query.Versions == nil {
		c.RequireFeature(target.GetVersions, node.Pos)
	}
	name, isConstantName := check.table.GetConstant()
	if open, isConstant := check.target.GetConstant(); isConstant && open == nil && isConstantName && node.Table != nil {
		table, err := c.Program.LookupTable(name)
		if diagnostic, isDiagnostic := errors.AsType[*spec.Diagnostic](generators.AttachPosition(node.Table.Pos, err)); isDiagnostic {
			scope.ReportDiagnostic(diagnostic)
		} else if err == nil && table == compiled.Table {
			scope.ReportDiagnostic(node.Table.NewDiagnostic(selfComparisonMessage).WithHint("name another table, or another target"))
		}
	}
	return check
}

// A tableComparison compares the rows of one execution of a read with those of another table.
type tableComparison struct {
	node    *spec.SameAs
	env     *expression.Env
	table   *action.Table
	other   *action.OtherTable
	options diff.Options
	ignored []hbase.Column

	mutex    sync.Mutex
	segments map[int]segmentComparison
}

type segmentComparison struct {
	differences *result.Diff
	details     diff.Details
}

// startTableComparison returns nil in a dry run if the other table is on another target.
func (e *Expectation) startTableComparison(r *action.Runtime, read *action.Read) (*tableComparison, error) {
	node, ctx := e.node.SameAs, r.Env.Context
	name, nameErr := e.sameAs.table.Eval(r.Env)
	open, targetErr := e.sameAs.target.Eval(r.Env)
	options, optionsErr := e.newDiffOptions(r.Env, read)
	ignored, ignoredErr := e.ignored.Eval(r.Env)
	if err := cmp.Or(nameErr, targetErr, optionsErr, ignoredErr); err != nil || open != nil && e.compiler.Options.IsolateHost {
		return nil, err
	}
	c := &tableComparison{node: node, env: r.Env.Fork(), table: read.Table, options: options, ignored: ignored, segments: map[int]segmentComparison{}}
	if open == nil {
		declared, err := e.compiler.Program.LookupTable(name)
		if err != nil {
			return nil, generators.AttachPosition(node.Table.Pos, err)
		}
		c.other = &action.OtherTable{Table: r.Tables[declared]}
	} else {
		var err error
		c.other, err = e.compiler.OpenOtherTable(ctx, open, name)
		if err != nil {
			return nil, err
		}
	}
	if c.other.Handle.GetName() == read.Table.Handle.GetName() && (open == nil || target.IsSameCluster(ctx, r.Target, c.other.Target)) {
		c.releaseResources()
		return nil, node.Table.NewDiagnostic(selfComparisonMessage).WithHint(fmt.Sprintf("both are table %s of the same cluster", read.Table.Handle.GetName()))
	}
	return c, nil
}

func (c *tableComparison) releaseResources() {
	if c != nil && c.other.Close != nil {
		_ = c.other.Close() // the session has created nothing that could remain
	}
}

var errComparisonStopped = errors.New("the comparison has stopped")

// compareSegment reads the segment from both tables, and also passes the step's rows to emit.
func (c *tableComparison) compareSegment(ctx context.Context, segment *action.Segment, emit func(hbase.Block) error) error {
	var otherErr error
	readPage, stop := iter.Pull(func(yield func(hbase.Block) bool) {
		otherErr = segment.ReadOtherTable(ctx, c.other.Table, func(rows hbase.Block) error {
			if !yield(rows) {
				return errComparisonStopped
			}
			return nil
		})
	})
	defer stop()
	expectedFilter, actualFilter := newColumnFilter(c.ignored), newColumnFilter(c.ignored)
	var page hbase.Block
	options := c.options
	options.KeyOrder = segment.GetKeyOrder()
	comparer := diff.NewSortedComparer(func() (row hbase.Block, _ error) {
		for len(row) == 0 {
			if len(page) > 0 {
				row, page = page.SplitFirstRow()
				row = expectedFilter.filterRow(row)
				continue
			}
			var hasMore bool
			page, hasMore = readPage()
			if !hasMore && otherErr != nil {
				return nil, newEvaluationError(c.node.Pos, fmt.Errorf("reading table %s for same_as: %w", c.other.Name.Text, otherErr))
			} else if !hasMore {
				return nil, nil
			}
		}
		return row, nil
	}, options)
	err := segment.ReadRows(ctx, func(rows hbase.Block) error {
		for row := range rows.IterateRows() {
			row = actualFilter.filterRow(row)
			if len(row) == 0 {
				continue
			}
			if err := comparer.AddRow(row.GetRowKey(), row); err != nil {
				return err
			}
		}
		return emit(rows)
	})
	if err != nil {
		return err
	}
	differences, details, err := comparer.FinishComparison()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.segments[segment.Index] = segmentComparison{differences, details}
	return err
}

func (c *tableComparison) reportDifferences(coverage *Coverage, outcome *Outcome) {
	differences, details := &result.Diff{}, diff.Details{}
	for _, index := range slices.Sorted(maps.Keys(c.segments)) {
		diff.AppendComparison(differences, &details, c.segments[index].differences, c.segments[index].details)
	}
	coverage.recordExpectedSize(sameAsKey, differences.Expected, c.options.Match)
	if differences.Empty() {
		return
	}
	outcome.addMismatch(sameAsKey, func() result.Problem {
		source := "table " + c.other.Name.Text
		if c.other.Target != nil {
			source += " on " + c.other.Target.GetServerInfo().Address
		}
		problem := NewProblem(c.node.Pos, result.Failed, "the rows differ from those of "+source)
		addKeyFields(c.env, c.table, differences, details.Keys)
		if slices.ContainsFunc(differences.Differences, differsOnlyInTimestamps) {
			problem.Hint = "same_as compares timestamps; to compare only the values, expect records from a scan of the other table"
		}
		problem.Diff = differences
		return problem
	})
}

// differsOnlyInTimestamps reports whether each absent version of a changed row is present with another timestamp.
func differsOnlyInTimestamps(difference result.Difference) bool {
	balances := map[[2]string]int{}
	for _, cell := range difference.Cells {
		column := cell.Column[:max(0, strings.LastIndexByte(cell.Column, '@'))]
		if cell.Expected != nil {
			balances[[2]string{column, *cell.Expected}]++
		}
		if cell.Actual != nil {
			balances[[2]string{column, *cell.Actual}]--
		}
	}
	return difference.Kind == result.Changed && !slices.ContainsFunc(slices.Collect(maps.Values(balances)), func(balance int) bool { return balance != 0 })
}
