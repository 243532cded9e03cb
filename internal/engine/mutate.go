package engine

import (
	"cmp"
	"context"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// Mutate executes mutation atomically, after the checks of HBase's client. Like the other methods in
// this file, it copies the bytes that it retains.
func (t *Table) Mutate(ctx context.Context, mutation hbase.Mutation, requestTime RequestTime) (hbase.MutationResult, error) {
	if len(mutation.Cells) == 0 {
		if err := hbase.ValidateMutation(mutation); err != nil {
			return hbase.MutationResult{}, err
		}
	}
	if mutation.Kind == hbase.RowMutations {
		return t.MutateAtomically(ctx, hbase.AnyRegion, mutation.Parts, mutation.Check, requestTime)
	}
	return t.MutateInRegion(ctx, hbase.AnyRegion, mutation, requestTime)
}

// MutateInRegion executes mutation atomically in a region, which must be online and contain the row.
func (t *Table) MutateInRegion(ctx context.Context, regionID hbase.RegionID, mutation hbase.Mutation, requestTime RequestTime) (hbase.MutationResult, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	tx := transaction{ctx: ctx, table: t, regionID: regionID, requestTime: requestTime, isAtomic: !isBatchable(&mutation)}
	return tx.executeAll([]hbase.Mutation{mutation}, mutation.Check)
}

// MutateAtomically executes either all mutations or none, like HBase's RowMutations. They get the same
// timestamp, and none sees the cells of another. If check is set, they must have the same row, and
// their own Check is ignored. The result has the cells of each Increment and Append, in order.
func (t *Table) MutateAtomically(
	ctx context.Context, regionID hbase.RegionID, mutations []hbase.Mutation, check *hbase.Check, requestTime RequestTime,
) (hbase.MutationResult, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	tx := transaction{ctx: ctx, table: t, regionID: regionID, requestTime: requestTime, isAtomic: true}
	return tx.executeAll(mutations, check)
}

// A BatchReporter receives the result of the mutation at index. It runs under the table's lock.
type BatchReporter func(index int, result hbase.MutationResult, err error)

// MutateBatch executes independent mutations and calls report once for each, in order. If the region
// is not online, it returns the error instead.
//
// As in HBase, consecutive puts and deletes form a group: they get the same timestamp, do not see
// each other's cells, and all fail if one has an oversized cell.
func (t *Table) MutateBatch(ctx context.Context, regionID hbase.RegionID, mutations []hbase.Mutation, requestTime RequestTime, report BatchReporter) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if _, err := t.findRequestedRegion(regionID); err != nil {
		return err
	}
	for start := 0; start < len(mutations); {
		tx := transaction{ctx: ctx, table: t, regionID: regionID, requestTime: requestTime, isAtomic: !isBatchable(&mutations[start])}
		end := start + 1
		if tx.isAtomic {
			result, err := tx.executeAll(mutations[start:end], mutations[start].Check)
			report(start, result, err)
		} else {
			for end < len(mutations) && isBatchable(&mutations[end]) {
				end++
			}
			tx.executeEach(mutations[start:end], start, report)
		}
		start = end
	}
	return nil
}

func isBatchable(mutation *hbase.Mutation) bool {
	return mutation.Check == nil && !mutation.Kind.ReturnsCells()
}

// findRequestedRegion returns nil for hbase.AnyRegion.
func (t *Table) findRequestedRegion(id hbase.RegionID) (*region, error) {
	if id == hbase.AnyRegion {
		return nil, t.checkOnline()
	}
	return t.findOnlineRegion(id)
}

// A transaction executes mutations under the table's write lock. It stages their cells first, so that
// a mutation that fails writes nothing.
type transaction struct {
	ctx         context.Context
	table       *Table
	regionID    hbase.RegionID
	requestTime RequestTime
	isAtomic    bool // false for plain puts and deletes

	resolvedTime
	region           *region // nil for hbase.AnyRegion
	hasWrites        bool    // at least one mutation is not a delete
	checkedTimestamp int64   // of the cell that satisfied the check
	result           hbase.MutationResult
}

// begin runs the checks that fail all mutations together. It may release the lock temporarily.
func (tx *transaction) begin(mutations []hbase.Mutation) (err error) {
	t := tx.table
	tx.resolvedTime = tx.requestTime.resolveTime()
	if tx.requestTime.PreservesOrder {
		tx.waitPastDeletes(mutations)
	}
	tx.region, err = t.findRequestedRegion(tx.regionID)
	for i := 0; err == nil && i < len(mutations); i++ {
		err, tx.hasWrites = t.checkCellSizes(mutations[i].Cells), tx.hasWrites || mutations[i].Kind != hbase.Delete
	}
	return cmp.Or(err, t.checkWritable())
}

// executeAll commits all mutations or none.
func (tx *transaction) executeAll(mutations []hbase.Mutation, check *hbase.Check) (hbase.MutationResult, error) {
	err := tx.begin(mutations)
	if err == nil && check != nil && len(mutations) > 0 {
		if isTrue, err := tx.evaluateCheck(mutations, check); !isTrue {
			return tx.result, err
		}
	}
	for i := 0; err == nil && i < len(mutations); i++ {
		err = tx.validateMutation(&mutations[i])
		if err == nil && len(mutations) > 1 { // HBase reports a missing family before it reads any counter
			err = tx.table.checkFamilies(mutations[i].Cells)
		}
	}
	defer tx.table.discardStagedCells(0)
	for i := 0; err == nil && i < len(mutations); i++ {
		err = tx.stageMutation(&mutations[i])
	}
	if err == nil {
		err = tx.reserveMemory(tx.table.stagedCells)
	}
	if err != nil {
		return hbase.MutationResult{Warning: tx.result.Warning}, err
	}
	tx.commitCells()
	tx.result.Applied = true
	return tx.result, nil
}

// executeEach commits the mutations that succeed. The first one has firstIndex in the batch.
func (tx *transaction) executeEach(mutations []hbase.Mutation, firstIndex int, report BatchReporter) {
	t, groupErr := tx.table, tx.begin(mutations)
	defer t.discardStagedCells(0)
	for i := range mutations {
		stagedCount, err := len(t.stagedCells), groupErr
		if err == nil {
			err = tx.validateMutation(&mutations[i])
		}
		if err == nil {
			err = tx.stageMutation(&mutations[i])
		}
		if err == nil {
			err = tx.reserveMemory(t.stagedCells[stagedCount:])
		}
		if err != nil {
			t.discardStagedCells(stagedCount)
		}
		report(firstIndex+i, hbase.MutationResult{Applied: err == nil, Warning: tx.result.Warning}, err)
		tx.result.Warning = ""
	}
	tx.commitCells()
}

func (tx *transaction) validateMutation(mutation *hbase.Mutation) error {
	switch err := hbase.ValidateMutationFields(mutation); {
	case err != nil || tx.region == nil:
		return err
	case tx.isAtomic:
		return tx.region.checkRow(mutation.Row, hbase.WrongRegion)
	default:
		return tx.region.checkRow(mutation.Row, hbase.FailedSanityCheck)
	}
}

func (s *tableSchema) checkWritable() error {
	if s.isReadOnly {
		return hbase.NewRequestError(hbase.DoNotRetry, "region is read only: table %s has READONLY=true", s.descriptor.Name)
	}
	return nil
}

func (s *tableSchema) checkFamilies(cells hbase.Block) error {
	for c := range cells.IterateCells() {
		if _, err := s.findFamilyIndex(c.GetFamily()); err != nil {
			return err
		}
	}
	return nil
}

func (s *tableSchema) checkCellSizes(cells hbase.Block) error {
	if len(cells) <= s.cellSizeLimit { // no cell is larger than its block
		return nil
	}
	for c := range cells.IterateCells() {
		if err := s.checkCellSize(c, 0); err != nil {
			return err
		}
	}
	return nil
}

func (s *tableSchema) checkCellSize(c hbase.Cell, tagSize int) error {
	if size := getSerializedSize(c) + tagSize; size > s.cellSizeLimit {
		return hbase.NewRequestError(hbase.DoNotRetry, "Cell[%s/%s] with size %d exceeds limit of %d bytes",
			escape.FormatBinary(c.GetRow()), escape.FormatBinary(c.GetColumnName()), size, s.cellSizeLimit)
	}
	return nil
}

func (tx *transaction) reserveMemory(cells []stagedCell) error {
	byteCount, hasOnlyMarkers := 0, true
	for i := range cells {
		byteCount += getSerializedSize(cells[i].encoded)
		hasOnlyMarkers = hasOnlyMarkers && cells[i].encoded.GetType() != hbase.TypePut
	}
	size := getReservationSize(byteCount, len(cells))
	if err := tx.table.engine.memory.reserveWithHeadroom(size, hasOnlyMarkers); err != nil {
		return err
	}
	tx.table.reservedBytes += size
	return nil
}

func (tx *transaction) commitCells() {
	t := tx.table
	t.removeReplacedCells()
	for i := range t.stagedCells {
		staged := &t.stagedCells[i]
		ref, s := t.arena.addCell(staged.encoded, staged.timestamp, staged.ttl), staged.store
		s.addCell(t.arena.chunks, ref)
		s.history.recordWrite(staged.timestamp, staged.encoded.GetType())
		s.history.needsTimingCheck = s.history.needsTimingCheck || staged.ttl != 0
		if staged.timestamp <= staged.maxOrderedTimestamp {
			t.order.recordCell(staged, tx.now)
		}
	}
}
