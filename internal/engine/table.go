package engine

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A Table is safe for concurrent use.
type Table struct {
	engine *Engine
	name   hbase.TableName

	mutex sync.RWMutex
	// These three are modified only under the write lock, and can be read without a lock.
	regions               atomic.Pointer[regionList]
	isDisabled, isDeleted atomic.Bool

	*tableSchema   // replaced together with the stores of the regions
	arena          arena
	reservedBytes  int64
	hasPendingRuns bool // in at least one store
	order          writeOrder
	stagedCells    []stagedCell // of the current transaction
}

// GetName returns the name under which the table was created.
func (t *Table) GetName() hbase.TableName { return t.name }

// IsEnabled reports whether the table accepts reads and writes.
func (t *Table) IsEnabled() bool { return !t.isDisabled.Load() }

// Describe returns the families and the key ranges of the regions.
func (t *Table) Describe() hbase.Description {
	schema := t.GetSchema()
	description := hbase.Description{Families: schema.Families, Attributes: schema.Attributes}
	for _, info := range t.ListRegions() {
		description.Regions = append(description.Regions, info.Region)
	}
	return description
}

// GetSchema returns a copy of the table's descriptor, with the current split keys.
func (t *Table) GetSchema() hbase.Schema {
	t.mutex.RLock()
	defer t.mutex.RUnlock()
	schema := t.descriptor.CloneSchema()
	schema.Splits = t.regions.Load().listSplits()
	return schema
}

// Alter atomically replaces the families and attributes with those that modifySchema leaves in a copy
// of them. The table may be disabled, and retains its regions. Alter first flushes under the old
// schema, as HBase does when it reopens the regions. modifySchema must not call the engine.
func (t *Table) Alter(requestTime RequestTime, modifySchema func(*hbase.Schema) error) error {
	return t.modifyTable(func() error {
		descriptor := t.descriptor.CloneSchema()
		if err := modifySchema(&descriptor); err != nil {
			return err
		}
		schema, err := newTableSchema(t.name, descriptor)
		if err != nil {
			return err
		}
		regions := slices.Clone(t.regions.Load().regions)
		t.flushRegions(regions, requestTime)
		for i := range regions {
			regions[i].stores = copyFlushedStores(regions[i].stores, schema)
		}
		t.tableSchema = schema
		t.setRegions(regions)
		t.reclaimMemory()
		return nil
	})
}

// copyFlushedStores returns a store for each family of schema, with the files of the same family in stores.
func copyFlushedStores(stores []store, schema *tableSchema) []store {
	copies := make([]store, len(schema.families))
	for i, f := range schema.families {
		if index := slices.IndexFunc(stores, func(s store) bool { return bytes.Equal(s.name, f.name) }); index >= 0 {
			copies[i] = stores[index].copyFiles(f)
		} else {
			copies[i].family = f
		}
	}
	return copies
}

// modifyTable calls modify under the write lock, unless the table is deleted.
func (t *Table) modifyTable(modify func() error) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.isDeleted.Load() {
		return newTableNotFoundError(t.name)
	}
	return modify()
}

// Truncate replaces each region with an empty one that has the same key range and a new ID. It does
// not change whether the table is enabled.
func (t *Table) Truncate() error {
	return t.modifyTable(func() error {
		t.releaseCells(t.regions.Load().listSplits())
		return nil
	})
}

// TruncateToOneRegion is like Truncate, but does not preserve the split keys.
func (t *Table) TruncateToOneRegion() error {
	return t.modifyTable(func() error {
		t.releaseCells(nil)
		return nil
	})
}

// releaseCells requires the write lock.
func (t *Table) releaseCells(splits [][]byte) {
	t.engine.memory.releaseBytes(t.reservedBytes)
	t.arena, t.reservedBytes, t.hasPendingRuns, t.order = arena{}, 0, false, writeOrder{}
	t.setRegions(t.newRegions(splits))
}

func (t *Table) setEnabled(isEnabled bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.isDisabled.Store(!isEnabled)
	regions := slices.Clone(t.regions.Load().regions)
	for i := range regions {
		regions[i].isOffline = false
	}
	t.setRegions(regions)
}

// markDeleted requires a disabled table.
func (t *Table) markDeleted() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.isDeleted.Store(true)
	t.releaseCells(nil)
}

func (t *Table) checkOnline() error {
	switch {
	case t.IsEnabled():
		return nil
	case t.isDeleted.Load():
		return newTableNotFoundError(t.name)
	}
	return hbase.NewRequestError(hbase.NotServingRegion, "table %s is disabled", t.name)
}

// sortPendingRuns makes all loaded cells readable. It requires the write lock.
func (t *Table) sortPendingRuns() {
	if t.hasPendingRuns {
		for s := range t.regions.Load().iterateStores {
			s.sortPendingRuns(t.arena.chunks)
		}
		t.hasPendingRuns = false
	}
}

// acquireReadLock makes the cells readable that were loaded before the call. Cells that are loaded
// concurrently may remain pending.
func (t *Table) acquireReadLock() {
	t.mutex.RLock()
	if t.hasPendingRuns {
		t.mutex.RUnlock()
		t.mutex.Lock()
		t.sortPendingRuns()
		t.mutex.Unlock()
		t.mutex.RLock()
	}
}
