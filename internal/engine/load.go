package engine

import (
	"bytes"
	"cmp"
	"context"
	"iter"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A loader adds blocks to a table without copying them. It records their runs, which the next read sorts.
type loader struct {
	table            *Table
	defaultTimestamp int64
	runBuffer        []*cell
	bulkFiles        map[*store]*unsortedRuns // the new file of each store; nil unless this is a bulk load
	schema           *tableSchema             // against which the first pending block was validated
	pendingBlocks    []hbase.Block
	reservedBytes    int64 // for pendingBlocks
}

// Load writes blocks of puts to the memstores, and stops at the first error. It retains the blocks and
// does not modify them. Of two cells with the same key, the later one replaces the earlier one.
// No lock is held while blocks runs.
func (t *Table) Load(ctx context.Context, blocks iter.Seq2[hbase.Block, error], requestTime RequestTime) error {
	l := loader{table: t, defaultTimestamp: requestTime.resolveTime().now}
	defer l.releaseReservation()
	for block, err := range blocks {
		if err != nil {
			return err
		}
		if err := l.reserveBlock(ctx, block); err != nil {
			return err
		}
		if err := t.modifyTable(l.indexPendingBlocks); err != nil {
			return err
		}
	}
	return nil
}

// BulkLoad is like Load, but atomically adds one file per store after the last block. The blocks may
// contain delete markers. As in HBase, the table's cell size limit and READONLY do not apply.
func (t *Table) BulkLoad(ctx context.Context, blocks iter.Seq2[hbase.Block, error], requestTime RequestTime) error {
	l := loader{table: t, defaultTimestamp: requestTime.resolveTime().now, bulkFiles: map[*store]*unsortedRuns{}}
	defer l.releaseReservation()
	for block, err := range blocks {
		if err != nil {
			return err
		}
		if err := l.reserveBlock(ctx, block); err != nil {
			return err
		}
	}
	return t.modifyTable(func() error { return l.addFiles(requestTime.resolveTime().now) })
}

// reserveBlock validates block, reserves memory for it and adds it to pendingBlocks.
func (l *loader) reserveBlock(ctx context.Context, block hbase.Block) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	t := l.table
	if len(l.pendingBlocks) == 0 {
		t.mutex.RLock()
		l.schema = t.tableSchema
		t.mutex.RUnlock()
	}
	cellCount, err := l.validateBlock(block, l.schema)
	if err := cmp.Or(t.checkOnline(), err); err != nil {
		return err
	}
	size := getReservationSize(cap(block), cellCount)
	if err := t.engine.memory.reserveBytes(size); err != nil {
		return err
	}
	l.pendingBlocks, l.reservedBytes = append(l.pendingBlocks, block), l.reservedBytes+size
	return nil
}

func (l *loader) releaseReservation() { l.table.engine.memory.releaseBytes(l.reservedBytes) }

func (l *loader) validateBlock(block hbase.Block, schema *tableSchema) (cellCount int, _ error) {
	for c := range block.IterateCells() {
		if _, err := schema.findFamilyIndex(c.GetFamily()); err != nil {
			return 0, err
		}
		if err := hbase.ValidateTimestamp(c.GetTimestamp()); err != nil {
			return 0, err
		}
		cellCount++
	}
	if l.bulkFiles != nil {
		return cellCount, nil
	}
	return cellCount, cmp.Or(schema.checkCellSizes(block), schema.checkWritable())
}

// indexPendingBlocks transfers the blocks and their reservation to the table. It requires the write lock.
func (l *loader) indexPendingBlocks() error {
	t := l.table
	if err := t.checkOnline(); err != nil {
		return err
	}
	if l.schema != t.tableSchema { // the table was altered concurrently
		for _, block := range l.pendingBlocks {
			if _, err := l.validateBlock(block, t.tableSchema); err != nil {
				return err
			}
		}
	}
	for _, block := range l.pendingBlocks {
		l.indexBlock(block)
	}
	t.reservedBytes, t.hasPendingRuns = t.reservedBytes+l.reservedBytes, t.hasPendingRuns || l.bulkFiles == nil
	l.pendingBlocks, l.reservedBytes = l.pendingBlocks[:0], 0
	return nil
}

// addFiles flushes each region that receives a file, as HBase does. It requires the write lock.
func (l *loader) addFiles(now int64) error {
	t := l.table
	if err := l.indexPendingBlocks(); err != nil {
		return err
	}
	chunks := t.arena.chunks
	for _, region := range t.regions.Load().regions {
		receivesFile := false
		for i := range region.stores {
			receivesFile = receivesFile || l.bulkFiles[&region.stores[i]] != nil
		}
		for i := 0; receivesFile && i < len(region.stores); i++ {
			s := &region.stores[i]
			s.flushMemstore(chunks, now)
			if runs := l.bulkFiles[s]; runs != nil {
				file := storeLayer{segments: []*segment{runs.buildSegment(chunks)}, timeRange: runs.timeRange, byteCount: runs.byteCount, hasFamilyMarkers: true}
				file.bloomFilters = s.newFileBloomFilters(chunks, file.segments[0], file.hasFamilyMarkers)
				s.addFile(chunks, file)
			}
		}
	}
	return nil
}

// indexBlock requires the table's write lock.
func (l *loader) indexBlock(block hbase.Block) {
	arena := &l.table.arena
	firstRef, runLength := arena.addBlock(block, l.defaultTimestamp), 0
	for ref := firstRef; ref < firstRef+cellRef(len(block)); runLength++ {
		if runLength == len(l.runBuffer) {
			l.runBuffer = append(l.runBuffer, new(cell))
		}
		c, first := l.runBuffer[runLength], l.runBuffer[0]
		arena.chunks.readCell(ref, c)
		if runLength > 0 && (!bytes.Equal(c.row, first.row) || !bytes.Equal(c.family, first.family)) {
			l.addRun(l.runBuffer[:runLength]) // reorders the buffer
			l.runBuffer[0], l.runBuffer[runLength], runLength = c, l.runBuffer[0], 0
		}
		ref += cellRef(getSerializedSize(c.encoded))
	}
	if runLength > 0 {
		l.addRun(l.runBuffer[:runLength])
	}
}

func (l *loader) addRun(cells []*cell) {
	familyIndex, _ := l.table.findFamilyIndex(cells[0].family) // validated by validateBlock
	s := &l.table.regions.Load().findRegion(cells[0].row).stores[familyIndex]
	l.getDestination(s).addRun(cells)
	for _, c := range cells {
		s.history.recordWrite(c.timestamp, c.cellType)
	}
}

func (l *loader) getDestination(s *store) *unsortedRuns {
	if l.bulkFiles == nil {
		return &s.pendingRuns
	}
	if l.bulkFiles[s] == nil {
		l.bulkFiles[s] = &unsortedRuns{}
	}
	return l.bulkFiles[s]
}
