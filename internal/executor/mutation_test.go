package executor_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/executor/expect"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/embedded"
	"github.com/hbrun/hbrun/spec"
)

// This file tests that exact records and rows detect every corruption of a response.

// A corruption modifies a response, which is a list of rows. It returns nil if it does not apply.
type corruption func(random *rand.Rand, rows []hbase.Block) []hbase.Block

var corruptions = map[string]corruption{
	"drop a row": func(random *rand.Rand, rows []hbase.Block) []hbase.Block {
		rows[random.IntN(len(rows))] = nil
		return rows
	},
	"duplicate a row": func(random *rand.Rand, rows []hbase.Block) []hbase.Block {
		i := random.IntN(len(rows))
		return slices.Insert(rows, i, rows[i])
	},
	"swap two rows": func(random *rand.Rand, rows []hbase.Block) []hbase.Block {
		i, j := random.IntN(len(rows)), random.IntN(len(rows))
		if bytes.Equal(rows[i], rows[j]) {
			return nil
		}
		rows[i], rows[j] = rows[j], rows[i]
		return rows
	},
	"drop a cell": corruptCell(func(_ *rand.Rand, cells []hbase.Cell, i int) []hbase.Cell { return slices.Delete(cells, i, i+1) }),
	"drop an older version": corruptCell(func(_ *rand.Rand, cells []hbase.Cell, i int) []hbase.Cell {
		if i == 0 || !hbase.IsSameColumn(cells[i-1], cells[i]) {
			return nil
		}
		return slices.Delete(cells, i, i+1)
	}),
	"flip a row key byte":   flipByte(hbase.Cell.GetRow),
	"flip a family byte":    flipByte(hbase.Cell.GetFamily),
	"flip a qualifier byte": flipByte(hbase.Cell.GetQualifier),
	"flip a value byte":     flipByte(hbase.Cell.GetValue),
}

// corruptCell applies modify to a copy of a random row and the index of one of its cells.
func corruptCell(modify func(random *rand.Rand, cells []hbase.Cell, i int) []hbase.Cell) corruption {
	return func(random *rand.Rand, rows []hbase.Block) []hbase.Block {
		index := random.IntN(len(rows))
		cells := slices.Collect(hbase.Block(bytes.Clone(rows[index])).IterateCells())
		cells = modify(random, cells, random.IntN(len(cells)))
		if cells == nil {
			return nil
		}
		rows[index] = nil
		for _, cell := range cells {
			rows[index] = rows[index].AppendCell(cell)
		}
		return rows
	}
}

func flipByte(getPart func(hbase.Cell) []byte) corruption {
	return corruptCell(func(random *rand.Rand, cells []hbase.Cell, i int) []hbase.Cell {
		part := getPart(cells[i])
		if len(part) == 0 {
			return nil
		}
		part[random.IntN(len(part))] ^= 1 << random.IntN(8)
		return cells
	})
}

// A response is one Get or Scan call that returned rows.
type response struct {
	index int
	table string
	scan  *hbase.Scan
	// stepPos is the position of the step that compares the response.
	stepPos spec.Pos
}

// A corruptingTarget numbers the non-empty responses, and corrupts the one at corruptIndex. It is
// also the observer that attributes responses to steps, so the scenario must run sequentially.
type corruptingTarget struct {
	target.Target
	corruptIndex int
	corrupt      func([]hbase.Block) []hbase.Block
	// exactSteps has the positions of the steps with exact records or rows.
	exactSteps map[spec.Pos]bool

	responseCount         int
	unattributed, checked []response
	didCorrupt            bool
}

func (t *corruptingTarget) OpenSession(ctx context.Context, options target.SessionOptions) (target.Session, error) {
	session, err := t.Target.OpenSession(ctx, options)
	return corruptingSession{session, t}, err
}

func (t *corruptingTarget) ObserveWrite(action.WriteEvent) {}

func (t *corruptingTarget) ObserveRead(event action.ReadEvent) {
	// A merge with a limit discards rows, so not all of its responses are compared.
	discardsRows := len(event.Scans) > 1 && event.Scans[0].Limit > 0
	if t.exactSteps[event.Pos] && !discardsRows {
		for _, candidate := range t.unattributed {
			// The scan of a dataset may precede the step's own requests.
			isOwnRequest := candidate.scan == nil || slices.ContainsFunc(event.Scans, func(scan hbase.Scan) bool { return reflect.DeepEqual(scan, *candidate.scan) })
			if isOwnRequest && candidate.table == event.Table.Schema.Name {
				candidate.stepPos = event.Pos
				t.checked = append(t.checked, candidate)
			}
		}
	}
	t.unattributed = nil
}

func (t *corruptingTarget) interceptResponse(table string, scan *hbase.Scan, rows []hbase.Block) []hbase.Block {
	rows = slices.DeleteFunc(rows, func(row hbase.Block) bool { return len(row) == 0 })
	if len(rows) == 0 {
		return nil
	}
	t.responseCount++
	t.unattributed = append(t.unattributed, response{index: t.responseCount, table: table, scan: scan})
	if t.responseCount == t.corruptIndex {
		if corrupted := t.corrupt(slices.Clone(rows)); corrupted != nil {
			t.didCorrupt = true
			return corrupted
		}
	}
	return rows
}

type corruptingSession struct {
	target.Session
	owner *corruptingTarget
}

func (s corruptingSession) OpenTable(ctx context.Context, schema hbase.Schema) (target.Table, error) {
	table, err := s.Session.OpenTable(ctx, schema)
	return corruptingTable{table, schema.Name, s.owner}, err
}

type corruptingTable struct {
	target.Table
	name  string
	owner *corruptingTarget
}

func (t corruptingTable) Get(ctx context.Context, keys [][]byte, query hbase.Query) ([]hbase.Block, hbase.ReadStats, error) {
	rows, stats, err := t.Table.Get(ctx, keys, query)
	return t.owner.interceptResponse(t.name, nil, rows), stats, err
}

func (t corruptingTable) Scan(ctx context.Context, scan hbase.Scan, emit func(hbase.Block) error) (hbase.ReadStats, error) {
	var rows []hbase.Block
	stats, err := t.Table.Scan(ctx, scan, func(block hbase.Block) error {
		rows = slices.AppendSeq(rows, block.IterateRows())
		return nil
	})
	for _, row := range t.owner.interceptResponse(t.name, &scan, rows) {
		if err == nil && len(row) > 0 {
			err = emit(row)
		}
	}
	return stats, err
}

// prepareSteps removes all concurrency, and records the steps that have exact records or rows.
func prepareSteps(steps []*spec.Step, exactSteps map[spec.Pos]bool) {
	for _, step := range steps {
		step.Workers = nil
		prepareSteps(step.Steps, exactSteps)
		if step.Workload != nil {
			step.Workload.Workers = nil
			for _, entry := range step.Workload.Mix {
				prepareSteps([]*spec.Step{entry.Value}, exactSteps)
			}
		}
		if node := step.Expect; node != nil && node.Match == nil && step.Within == nil {
			exactSteps[step.Pos] = node.Rows != nil || node.Records != nil
		}
	}
}

// runMutations runs the scenario at path with attemptCount different corruptions, and adds to counts
// those that applied.
func runMutations(t *testing.T, random *rand.Rand, path string, attemptCount int, counts map[string]int) {
	scenario, err := spec.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if scenario.IsLibrary() {
		return
	}
	exactSteps := map[spec.Pos]bool{}
	prepareSteps(scenario.Steps, exactSteps)
	for _, op := range scenario.Ops {
		prepareSteps(op.Value.Steps, exactSteps)
	}
	runOnTarget := func(backend *corruptingTarget) (problems []result.Problem) {
		backend.Target, backend.exactSteps = embedded.NewTarget(embedded.Options{}), exactSteps
		plan, diagnostics := executor.CompilePlan(t.Context(), scenario, executor.Options{Observer: backend})
		if len(diagnostics) > 0 {
			t.Fatal(diagnostics)
		}
		executed := plan.ExecutePlan(t.Context(), backend)
		for _, step := range executed.Steps {
			problems = append(problems, step.Problems...)
		}
		return append(problems, executed.Problems...)
	}
	baseline := &corruptingTarget{}
	if problems := runOnTarget(baseline); len(problems) > 0 {
		t.Fatalf("%s fails without a corruption: %+v\n%s", path, problems, scenario.File.Text)
	}
	names := slices.Sorted(maps.Keys(corruptions))
	for i := 0; i < attemptCount && len(baseline.checked) > 0; i++ {
		selected, name := baseline.checked[random.IntN(len(baseline.checked))], names[random.IntN(len(names))]
		backend := &corruptingTarget{corruptIndex: selected.index, corrupt: func(rows []hbase.Block) []hbase.Block { return corruptions[name](random, rows) }}
		problems := runOnTarget(backend)
		if !backend.didCorrupt {
			continue
		}
		counts[name]++
		if !slices.ContainsFunc(problems, func(problem result.Problem) bool {
			return problem.Diff != nil && problem.Diff.Unit == "row" && problem.Trail[len(problem.Trail)-1].Position == expect.ConvertPosition(selected.stepPos)
		}) {
			t.Errorf("%s:%d does not detect %q in response %d; problems: %+v", selected.stepPos.File.Path, selected.stepPos.Line, name, selected.index, problems)
		}
	}
}

func TestExactExpectationsDetectEveryCorruption(t *testing.T) {
	if testing.Short() {
		t.Skip("skipped under -short: runs thousands of scenarios")
	}
	const minTotal, minPerKind = 5000, 100
	random, counts := rand.New(rand.NewPCG(1, 1)), map[string]int{}
	countTotal := func() (total int) {
		for _, count := range counts {
			total += count
		}
		return total
	}
	for _, pattern := range []string{"../../scenarios/*.yaml", "../../scenarios/*/*.yaml"} {
		paths, err := filepath.Glob(pattern)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range paths {
			runMutations(t, random, path, 20, counts)
		}
	}
	bundledCount, directory := countTotal(), t.TempDir()
	for i := range 160 {
		path := filepath.Join(directory, fmt.Sprintf("%d.yaml", i))
		writeRandomScenario(t, random, path)
		runMutations(t, random, path, 45, counts)
	}
	t.Logf("%d corruptions, %d of them in bundled scenarios: %v", countTotal(), bundledCount, counts)
	if countTotal() < minTotal || bundledCount < minPerKind {
		t.Errorf("applied %d corruptions, %d in bundled scenarios; expected at least %d and %d", countTotal(), bundledCount, minTotal, minPerKind)
	}
	for name := range corruptions {
		if counts[name] < minPerKind {
			t.Errorf("applied %q %d times, expected at least %d", name, counts[name], minPerKind)
		}
	}
}
