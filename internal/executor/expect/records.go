package expect

import (
	"bytes"
	"cmp"
	"errors"
	"reflect"
	"slices"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/cellsort"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/diff"
	"github.com/hbrun/hbrun/internal/support/memory"
)

// expectedRecords is the expected side of records: a dataset mapped through the table's templates.
type expectedRecords struct {
	projection
	env     *expression.Env
	source  *generators.Source
	match   diff.Match
	read    *action.Read
	sorter  *cellsort.Sorter
	pending *diff.PendingComparer
	digests *digestComparer
	filter  *columnFilter
	// rankedKeys has the row key of each record, if the dataset has an order.
	rankedKeys []diff.Row
	// budget counts rankedKeys, and the rows that are not compared as a stream.
	budget memory.Budget

	allowCollisions bool
	// The sorter removes duplicate cells, so fewer sorted bytes than added bytes mean a collision.
	addedBytes, sortedBytes int64
	hasProjectedRow         bool
	// droppedCells is set if the records come from a scan.
	droppedCells *droppedCellTracker
}

func (e *Expectation) createRecordsMatcher(r *action.Runtime, read *action.Read) (*rowMatcher, error) {
	defer r.EndOverhead(r.StartOverhead())
	source, scan := e.records, read.Scan
	options, optionsErr := e.newDiffOptions(r.Env, read)
	overwrite, overwriteErr := e.overwrite.Eval(r.Env)
	ignored, ignoredErr := e.ignored.Eval(r.Env)
	if err := cmp.Or(optionsErr, overwriteErr, ignoredErr); err != nil {
		return nil, err
	}
	if scan != nil && slices.ContainsFunc(scan.Requests[1:], func(other hbase.Scan) bool {
		return other.Versions != read.Query.Versions || other.TimeRange != read.Query.TimeRange || !reflect.DeepEqual(other.Columns, read.Query.Columns)
	}) {
		return nil, source.Pos.NewDiagnostic("the read's columns, versions and time_range apply to the expected records, so they must be the same in all scans of each")
	}
	if !e.hasRecordLimit && !options.Match.AllowsExtra() {
		options.MaxExpected = options.ReadLimit
	}
	records := &expectedRecords{
		projection: projection{query: &read.Query}, env: r.Env.Fork(), source: source, match: options.Match, read: read, filter: newColumnFilter(ignored),
		budget:          memory.Budget{Subject: "the expected records", Hint: streamingHint},
		allowCollisions: overwrite || read.Table.WasLoadedWithOverwrite(),
		sorter:          cellsort.NewSorter(cellsort.Options{Reversed: scan != nil && scan.Requests[0].Reversed, MemoryLimit: action.GetSortMemoryLimit(source)}),
	}
	readsTable := len(source.Dependencies.Scans) > 0
	if readsTable {
		side := action.ExpectedSide{Table: read.Table}
		if origin := source.ScanOrigin; origin != nil && !origin.Grouped {
			records.droppedCells = newDroppedCellTracker(origin.Filtered, newColumnFilter(ignored))
			side.ScanPos, side.DecorateCells = origin.Pos, records.droppedCells.decorateCells
		}
		records.env.Context = action.WithExpectedSide(records.env.Context, side)
	}
	matcher := &rowMatcher{key: recordsKey, pos: source.Pos, match: options.Match, records: records, actualFilter: newColumnFilter(ignored)}

	// A large dataset is generated while the server is already reading. That is not possible if it
	// reads a table or other workers run.
	canOverlap := !readsTable && !r.Concurrent
	if canOverlap && records.canUseDigest(options) {
		records.digests = records.startDigestComparer(options)
		matcher.comparer = records.digests
		return matcher, nil
	}
	// Sorting a much larger dataset would leave the scanner idle.
	const minConcurrentSize, maxConcurrentSize = 100_000, 2_000_000
	if minConcurrentSize <= source.Size && source.Size <= maxConcurrentSize && canOverlap {
		records.pending = diff.PrepareComparer(func() (diff.Comparer, error) { return records.createComparer(options) })
		matcher.comparer = records.pending
		return matcher, nil
	}
	comparer, err := records.createComparer(options)
	if err != nil {
		records.releaseResources()
		return nil, err
	}
	matcher.comparer = comparer
	return matcher, nil
}

func (r *expectedRecords) releaseResources() {
	if r.pending != nil {
		r.pending.Wait()
	}
	if r.digests != nil {
		r.digests.releaseResources()
	}
	_ = r.sorter.Close() // the verdict does not depend on the removal of a temporary file
}

func (r *expectedRecords) createComparer(options diff.Options) (diff.Comparer, error) {
	if err := r.streamRecords(r.addRecords); err != nil {
		return nil, err
	}
	if scan := r.read.Scan; r.rankedKeys == nil && scan != nil && len(scan.Requests) == 1 && scan.MergeAfter == 0 {
		return diff.NewSortedComparer(r.readRow, options), nil
	}
	rows, err := r.collectRows()
	return diff.NewListComparer(rows, options), err
}

// streamRecords emits the same records on every call, because it restores the random state.
func (r *expectedRecords) streamRecords(emit func(generators.Cells) error) error {
	defer r.env.RestoreRandomState(r.env.GetRandomState())
	err := r.read.Table.StreamCells(r.env, r.source, emit)
	if rejected, ok := errors.AsType[*hbase.RequestError](err); ok && len(r.source.Dependencies.Scans) == 0 {
		return r.source.Pos.NewDiagnostic("one of these records is not a valid HBase row: %s", rejected.Message)
	}
	return err
}

func (r *expectedRecords) addRecords(cells generators.Cells) error {
	for i := 0; cells.Records.Ranks != nil && i < cells.Records.Count; i++ {
		if row := cells.GetRecordCells(i); len(row) > 0 {
			if err := r.budget.AddItem(len(row.GetRowKey())); err != nil {
				return err
			}
			r.rankedKeys = append(r.rankedKeys, diff.Row{Key: bytes.Clone(row.GetRowKey()), Rank: cells.Records.Ranks[i]})
		}
	}
	r.addedBytes += int64(len(cells.Block))
	return r.sorter.AddBlock(cells.Block)
}

func (r *expectedRecords) readSortedRow() (hbase.Block, error) {
	row, err := r.sorter.ReadRow()
	r.sortedBytes += int64(len(row))
	return row, err
}

// readRow returns the next row, in key order, that has a cell after the projection, or else nil.
func (r *expectedRecords) readRow() (hbase.Block, error) {
	for {
		row, err := r.readSortedRow()
		if row == nil || err != nil {
			return nil, err
		}
		if len(r.query.Columns) > 0 || r.read.Table.HasTimestamps() {
			row = r.projectRow(row)
		}
		row = r.filter.filterRow(row)
		if len(row) > 0 {
			r.hasProjectedRow = true
			return row, nil
		}
	}
}

// checkExpectedSide adds a mismatch for data that was lost on the way from the source to the expected
// rows. The same loss in the table would otherwise pass.
func (r *expectedRecords) checkExpectedSide(coverage *Coverage, outcome *Outcome) error {
	if r.addedBytes > 0 && !r.hasProjectedRow {
		coverage.projectedAway.Set()
	}
	if r.droppedCells != nil {
		if problem, found := r.droppedCells.findDroppedCell(r.source.Pos, r.read.Table.Name.Text); found {
			outcome.addMismatch(recordsKey, func() result.Problem { return problem })
		}
	}
	if names := r.read.Table.ListDroppedFields(r.source); names != nil {
		outcome.addMismatch(recordsKey, func() result.Problem { return newDroppedFieldsProblem(r.source.Pos, r.read.Table.Name.Text, names) })
	}
	if r.allowCollisions {
		return nil
	}
	collision, err := r.findCollision()
	if collision != nil {
		outcome.addMismatch(recordsKey, func() result.Problem {
			problem := NewProblem(r.source.Pos, result.Failed, "in the expected records, "+collision.Message)
			problem.Hint, problem.Values = collision.Hint+" next to records", collision.Values
			return problem
		})
	}
	return err
}

func (r *expectedRecords) findCollision() (*action.Error, error) {
	for r.sortedBytes < r.addedBytes { // a limit leaves rows unread
		row, err := r.readSortedRow()
		if err != nil {
			return nil, err
		}
		if row == nil {
			break
		}
	}
	if r.sortedBytes == r.addedBytes {
		return nil, nil
	}
	detector := action.NewCollisionDetector(r.read.Table.Table)
	err := r.streamRecords(func(cells generators.Cells) error {
		detector.AddRecords(&cells)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return detector.FindCollision(r.streamRecords, r.comparesCell)
}

func (r *expectedRecords) comparesCell(cell hbase.Cell) bool {
	return r.selectsCell(cell) && !r.filter.isIgnored(cell)
}
