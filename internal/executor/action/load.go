package action

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/cellsort"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// countResultShape is the result of a load or an export: the number of records written.
var countResultShape = value.NewShape("count")

var errBulkDurability = errors.New("a bulk load does not use the write-ahead log, so it cannot have durability")

type loadAction struct {
	table                       tableOption
	source                      *generators.Source
	bulk, overwrite             expression.Setting[bool]
	durability                  expression.Setting[hbase.Durability]
	isRepeated, allowCollisions bool
}

func (c *Compiler) compileLoad(scope expression.Scope, node *spec.Load) Action {
	load := &loadAction{
		table:           c.compileTable(scope, c.Program, node.Table, writeAccess),
		source:          c.Program.CompileSource(scope, node.From),
		bulk:            CompileSetting(scope, node.Bulk, false, value.Value.ToBool),
		overwrite:       CompileSetting(scope, node.Overwrite, false, value.Value.ToBool),
		durability:      c.compileDurability(scope, node.Durability),
		isRepeated:      scope.IsRepeated,
		allowCollisions: c.Options.AllowCollisions,
	}
	if bulk, _ := load.bulk.GetConstant(); bulk {
		c.RequireFeature(target.BulkLoad, node.Bulk.Pos)
		if durability, _ := load.durability.GetConstant(); durability != hbase.DefaultDurability {
			scope.ReportDiagnostic(node.Durability.NewDiagnostic("%v", errBulkDurability))
		}
	}
	if load.source != nil {
		c.MarkAsInput(load.source)
		if table := load.table.getStaticTable(); table != nil {
			table.CheckRecords(scope, load.source.Pos, load.source.Item)
			if bulk, _ := load.bulk.GetConstant(); c.requireCellTTL(table.Spec.Cells, node.Table.Pos) && bulk {
				scope.ReportDiagnostic(node.Bulk.NewDiagnostic("%v", errBulkTTL))
			}
		}
	}
	return Action{ResultType: expression.NewMappingType(countResultShape.Names...), Execute: load.executeLoad}
}

func (a *loadAction) executeLoad(r *Runtime) (value.Value, error) {
	table, tableErr := a.table.resolveTable(r.Session, r.Env)
	bulk, bulkErr := a.bulk.Eval(r.Env)
	overwrite, overwriteErr := a.overwrite.Eval(r.Env)
	durability, durabilityErr := a.durability.Eval(r.Env)
	if bulk && durability != hbase.DefaultDurability {
		durabilityErr = a.durability.AttachPosition(errBulkDurability)
	}
	if err := cmp.Or(tableErr, bulkErr, overwriteErr, durabilityErr); err != nil {
		return value.Nil, err
	}
	hasTTL := generators.HasCellTTL(table.Spec.Cells)
	if hasTTL && bulk {
		return value.Nil, a.bulk.AttachPosition(errBulkTTL)
	}
	if err := r.waitForTables(table); err != nil {
		return value.Nil, err
	}
	if overwrite {
		table.overwritten.Store(true)
	}
	task := r.startTask(a.isRepeated, "load", table, a.source.Size, "records")
	defer task.Done()
	defer r.trackAnyRowWrite()

	randomState, recordCount := r.Env.GetRandomState(), int64(0)
	streamRecords := func(emit func(generators.Cells) error) error {
		r.Env.RestoreRandomState(randomState)
		return table.StreamCells(r.Env, a.source, emit)
	}
	mayCollide := overwrite || a.allowCollisions
	detector := NewCollisionDetector(table.Table)
	produceBlocks := func(emit func(hbase.Block) error) error {
		err := streamRecords(func(cells generators.Cells) error {
			if !mayCollide {
				detector.AddRecords(&cells)
			}
			r.notifyWrite(table, WriteEvent{Load: true, Overwrite: overwrite, Bulk: bulk, Offset: recordCount, Block: cells.Block, Cells: &cells})
			recordCount += int64(cells.Records.Count)
			task.Add(int64(cells.Records.Count))
			if hasTTL {
				return emit(appendTTLSuffixes(&cells))
			}
			return emit(cells.Block)
		})
		if err != nil {
			return err
		}
		// This runs before the load completes, so that a bulk load with a collision commits no file.
		collision, err := detector.FindCollision(streamRecords, nil)
		if collision != nil {
			return collision
		}
		return err
	}
	blocks := iterateBlocks(produceBlocks)
	// Sorting keeps the last cell of each version, which gives the same result on every target. It also
	// makes a source that may scan the table finish before the first write.
	if scans := a.source.Dependencies.Scans; mayCollide || slices.Contains(scans, "") || slices.Contains(scans, table.Name.Text) {
		blocks = cellsort.SortBlocks(blocks, cellsort.Options{MemoryLimit: GetSortMemoryLimit(a.source)})
	}
	writeBlocks := table.Handle.Load
	if hasTTL {
		writeBlocks = table.loadWithTTLs
	}
	err := writeBlocks(r.Env.Context, blocks, target.LoadOptions{Bulk: bulk, Durability: durability})
	r.Log.AddRows(recordCount)
	return countResultShape.NewMapping(value.NewInt(recordCount)), err
}

// GetSortMemoryLimit fits a million rows of 100 bytes in memory. A much larger source spills to disk
// under any limit, and a smaller limit then costs little time.
func GetSortMemoryLimit(source *generators.Source) int {
	if source.Size > 2_000_000 {
		return 64 << 20
	}
	return 192 << 20
}

var errIterationStopped = errors.New("the consumer stopped the iteration")

func iterateBlocks(produce func(emit func(hbase.Block) error) error) iter.Seq2[hbase.Block, error] {
	return func(yield func(hbase.Block, error) bool) {
		err := produce(func(block hbase.Block) error {
			if len(block) > 0 && !yield(block, nil) {
				return errIterationStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errIterationStopped) {
			yield(nil, err)
		}
	}
}
