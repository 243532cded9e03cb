package conform

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/connect"
	"github.com/hbrun/hbrun/internal/target/embedded"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

func newEmbeddedTarget() target.Target { return embedded.NewTarget(embedded.Options{}) }

func TestEmbeddedMatchesHBase(t *testing.T) {
	const minReadCount = 3000
	reference, err := connect.OpenTarget(t.Context(), hbasetest.GetSharedServer(t).GetURL(), connect.Options{})
	if err != nil {
		t.Fatal(err)
	}
	report, err := CompareTargets(t.Context(), Options{Candidate: newEmbeddedTarget(), Reference: reference, Seed: 1, MinReadCount: minReadCount, JobCount: 4})
	if err := errors.Join(err, reference.Close()); err != nil || report.ReadCount < minReadCount && len(report.Differences) == 0 {
		t.Errorf("compared %d reads with error %v, expected at least %d", report.ReadCount, err, minReadCount)
	}
	for _, difference := range report.Differences {
		t.Errorf("embedded returned %s for the last step of\n%s", difference.CandidateResult, difference.Scenario)
	}
}

// A wrappingTarget is an embedded target that passes each table through wrapTable.
type wrappingTarget struct {
	target.Target
	wrapTable func(target.Table) target.Table
}

type wrappingSession struct {
	target.Session
	wrapTable func(target.Table) target.Table
}

func newWrappingTarget(wrapTable func(target.Table) target.Table) target.Target {
	return wrappingTarget{newEmbeddedTarget(), wrapTable}
}

func (w wrappingTarget) OpenSession(ctx context.Context, options target.SessionOptions) (target.Session, error) {
	session, err := w.Target.OpenSession(ctx, options)
	return wrappingSession{session, w.wrapTable}, err
}

func (w wrappingSession) OpenTable(ctx context.Context, schema hbase.Schema) (target.Table, error) {
	table, err := w.Session.OpenTable(ctx, schema)
	return w.wrapTable(table), err
}

// A nonCompactingTable never drops a delete marker, like most fakes of HBase.
type nonCompactingTable struct{ target.Table }

func (nonCompactingTable) Compact(context.Context) error { return nil }

// An undercountingTable reports too few scanned rows for a reversed scan with a filter.
type undercountingTable struct{ target.Table }

func (u undercountingTable) Scan(ctx context.Context, scan hbase.Scan, emit func(hbase.Block) error) (hbase.ReadStats, error) {
	stats, err := u.Table.Scan(ctx, scan, emit)
	if scan.Reversed && scan.Filter != nil {
		stats.Scanned = min(stats.Scanned, 1)
	}
	return stats, err
}

// A checkIgnoringTable applies every conditional mutation.
type checkIgnoringTable struct{ target.Table }

func (c checkIgnoringTable) Mutate(ctx context.Context, mutation hbase.Mutation) (hbase.MutationResult, error) {
	mutation.Check = nil
	return c.Table.Mutate(ctx, mutation)
}

var injectedBugs = []struct {
	wrapTable    func(target.Table) target.Table
	expectedText string // in the shrunk scenario
	maxStepCount int
}{
	{func(t target.Table) target.Table { return nonCompactingTable{t} }, "compact: t", 6},
	{func(t target.Table) target.Table { return undercountingTable{t} }, "reversed: true", 3},
	{func(t target.Table) target.Table { return checkIgnoringTable{t} }, "check:", 1},
}

func findDifference(t *testing.T, candidate, reference target.Target) Difference {
	t.Helper()
	report, err := CompareTargets(t.Context(), Options{Candidate: candidate, Reference: reference, Seed: 1, MinReadCount: 50_000})
	if err != nil || len(report.Differences) != 1 {
		t.Fatalf("found %d differences with error %v, expected 1", len(report.Differences), err)
	}
	return report.Differences[0]
}

func TestInjectedBugIsDetectedAndShrunk(t *testing.T) {
	for _, bug := range injectedBugs {
		d := findDifference(t, newWrappingTarget(bug.wrapTable), newEmbeddedTarget())
		stepCount := bytes.Count(d.Scenario, []byte("\n  - "))
		if stepCount < 1 || stepCount > bug.maxStepCount || !bytes.Contains(d.Scenario, []byte(bug.expectedText)) || d.CandidateResult == d.ReferenceResult {
			t.Errorf("expected 1 to %d steps, the text %q and two different results; actual results are %s and %s for\n%s",
				bug.maxStepCount, bug.expectedText, d.CandidateResult, d.ReferenceResult, d.Scenario)
		}
	}
}

// An appendRejectingTable does not support appends, for which there is no target.Feature.
type appendRejectingTable struct{ target.Table }

func (a appendRejectingTable) Mutate(ctx context.Context, mutation hbase.Mutation) (hbase.MutationResult, error) {
	if mutation.Kind == hbase.Append {
		return hbase.MutationResult{}, &hbase.UnsupportedError{Target: "this target", Feature: "append"}
	}
	return a.Table.Mutate(ctx, mutation)
}

func TestUnsupportedWriteIsSkippedOnBothTargets(t *testing.T) {
	reference := newWrappingTarget(func(t target.Table) target.Table { return appendRejectingTable{t} })
	report, err := CompareTargets(t.Context(), Options{Candidate: newEmbeddedTarget(), Reference: reference, Seed: 1, MinReadCount: 3000})
	if err != nil || len(report.Differences) > 0 || report.SkippedStepCount == 0 || report.SkippedStepCount > report.ReadCount/10 {
		t.Errorf("CompareTargets returned %+v, %v; expected no difference and few skipped steps", report, err)
	}
}

// A loadRecordingTable records the cells that Load receives, as row@timestamp=value.
type loadRecordingTable struct {
	target.Table
	cells *[]string
}

func (l loadRecordingTable) Load(_ context.Context, blocks iter.Seq2[hbase.Block, error], _ target.LoadOptions) error {
	for block, err := range blocks {
		if err != nil {
			return err
		}
		for c := range block.IterateCells() {
			*l.cells = append(*l.cells, fmt.Sprintf("%s@%d=%s", c.GetRow(), c.GetTimestamp(), c.GetValue()))
		}
	}
	return nil
}

func TestLoadSendsSortedCellsWithoutDuplicates(t *testing.T) {
	newCell := func(row string, timestamp int64, value string) stepCell {
		return stepCell{[]byte(row), []byte("f"), []byte("q"), []byte(value), timestamp}
	}
	test := testCase{
		schema: hbase.Schema{Name: tableName, Families: []hbase.Family{hbase.NewFamily("f")}},
		steps:  []step{{action: actionLoad, cells: []stepCell{newCell("b", 1, "first"), newCell("a", 1, "x"), newCell("b", 2, "y"), newCell("b", 1, "last")}}},
	}
	var actual []string
	_, err := executeCase(t.Context(), newWrappingTarget(func(t target.Table) target.Table { return loadRecordingTable{t, &actual} }), "", test)
	if expected := []string{"a@1=x", "b@2=y", "b@1=last"}; err != nil || !slices.Equal(actual, expected) {
		t.Errorf("the target received %q with error %v, expected %q", actual, err, expected)
	}
}

func TestCaseIsDeterminedBySeed(t *testing.T) {
	if !reflect.DeepEqual(generateCase(7, 3), generateCase(7, 3)) || reflect.DeepEqual(generateCase(7, 3), generateCase(8, 3)) {
		t.Error("expected equal cases for equal seeds, and different cases for different seeds")
	}
}

func TestCasesCoverAllActionsOptionsAndFilters(t *testing.T) {
	var text strings.Builder
	for caseNumber := range 60 {
		test := generateCase(1, caseNumber)
		fmt.Fprintln(&text, test.buildTable().FormatFlow())
		for _, s := range test.steps {
			fmt.Fprintln(&text, s.formatStep())
		}
	}
	keywords := strings.Fields(`put: delete: increment: append: get: scan: load: flush: compact: truncate: describe: sleep:
		bulk: ttl: version: latest absent: equals: {filter: include_start: include_stop: reversed: limit: columns: time_range:
		min_versions: keep_deleted_cells: compression: bloomfilter: data_block_encoding: blocksize: in_memory: config:
		AND OR SKIP WHILE binary: binaryprefix: regexstring: regexstringnocase: substring: long:`)
	for _, name := range filter.ListNames() {
		keywords = append(keywords, "'"+name+"(")
	}
	for _, keyword := range keywords {
		if !strings.Contains(text.String(), keyword) {
			t.Errorf("no generated case contains %q", keyword)
		}
	}
}

// A server can flush and compact after any write. If that changes a result, the engine must have
// returned a warning, either for that step or for an earlier timing-dependent write.
func TestEveryTimingDependentResultHasWarning(t *testing.T) {
	changedResultCount := 0
	for caseNumber := range 100 {
		test := generateTimingCase(caseNumber)
		autoCompactingTarget := newWrappingTarget(func(t target.Table) target.Table { return &autoCompactingTable{Table: t, interval: 1 + caseNumber%7} })
		baseline, baselineErr := executeCase(t.Context(), newEmbeddedTarget(), "", test)
		compacted, compactedErr := executeCase(t.Context(), autoCompactingTarget, "", test)
		if err := errors.Join(baselineErr, compactedErr); err != nil {
			t.Fatal(err)
		}
		for i, s := range test.steps {
			if baseline[i].warning != "" && !s.isRead() {
				break
			}
			baseline[i].scannedRowCount = compacted[i].scannedRowCount
			if baseline[i].isEqual(&compacted[i]) {
				continue
			}
			changedResultCount++
			if baseline[i].warning == "" {
				t.Errorf("case %d has no warning for step %d, %s:\n%s\n%s", caseNumber, i, s.formatStep(),
					s.buildExpectation(&baseline[i], false).FormatFlow(), s.buildExpectation(&compacted[i], false).FormatFlow())
				break
			}
		}
	}
	if changedResultCount == 0 {
		t.Error("automatic compactions changed no result, so the test checked nothing")
	}
}

// generateTimingCase compacts after each flush. The engine does not warn about a version that an
// explicit flush dropped, although a server that flushed earlier retains it until a compaction.
func generateTimingCase(caseNumber int) testCase {
	generated := generateCase(3, caseNumber)
	test := testCase{schema: generated.schema}
	for i := range test.schema.Families {
		test.schema.Families[i].KeepDeletedCells = "FALSE" // the engine does not warn about the compaction effects of other values
	}
	for _, s := range generated.steps {
		if s.Filter == nil && (s.check == nil || s.check.Filter == nil) {
			test.steps = append(test.steps, s)
		}
		if s.action == actionFlush || s.isBulk {
			test.steps = append(test.steps, step{action: actionCompact})
		}
	}
	return test
}

// An autoCompactingTable flushes and compacts after every interval mutations.
type autoCompactingTable struct {
	target.Table
	mutationCount, interval int
}

func (a *autoCompactingTable) Mutate(ctx context.Context, mutation hbase.Mutation) (hbase.MutationResult, error) {
	result, err := a.Table.Mutate(ctx, mutation)
	a.mutationCount++
	if err == nil && a.mutationCount%a.interval == 0 {
		err = errors.Join(a.Flush(ctx), a.Compact(ctx))
	}
	return result, err
}
