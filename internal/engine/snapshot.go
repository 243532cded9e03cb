package engine

import (
	"maps"
	"slices"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
)

// SnapshotInfo identifies a snapshot of a table.
type SnapshotInfo struct {
	Name         string
	Table        hbase.TableName
	CreationTime time.Time
}

// A tableSnapshot shares the immutable cells and files of a table. It can outlive them, so it counts
// against the memory limit with the table's full size, and so does each clone.
type tableSnapshot struct {
	SnapshotInfo
	schema        *tableSchema
	regions       []region
	chunks        chunkList
	reservedBytes int64
}

// CreateSnapshot flushes a table and retains its schema, regions and files. With skipsFlush, the
// snapshot of an enabled table omits the memstores instead.
func (e *Engine) CreateSnapshot(name string, tableName hbase.TableName, skipsFlush bool, requestTime RequestTime) error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.snapshots[name] != nil {
		return hbase.NewRequestError(hbase.SnapshotExists, "snapshot %s already exists", name)
	}
	t, err := e.findTable(tableName)
	if err != nil {
		return err
	}
	return t.modifyTable(func() error {
		if err := e.memory.reserveBytes(t.reservedBytes); err != nil {
			return err
		}
		regions := t.regions.Load().regions
		if !skipsFlush || !t.IsEnabled() {
			t.flushRegions(regions, requestTime)
		}
		e.snapshots[name] = &tableSnapshot{
			Name: name, Table: tableName, CreationTime: requestTime.Now(), schema: t.tableSchema,
			regions: copyFlushedRegions(regions, t.tableSchema), chunks: slices.Clip(t.arena.chunks), reservedBytes: t.reservedBytes,
		}
		return nil
	})
}

func copyFlushedRegions(regions []region, schema *tableSchema) []region {
	copies := make([]region, len(regions))
	for i, r := range regions {
		copies[i] = region{RegionInfo: r.RegionInfo, stores: copyFlushedStores(r.stores, schema)}
	}
	return copies
}

// ListSnapshots returns the snapshots, ordered by name.
func (e *Engine) ListSnapshots() (infos []SnapshotInfo) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	for _, name := range slices.Sorted(maps.Keys(e.snapshots)) {
		infos = append(infos, e.snapshots[name].SnapshotInfo)
	}
	return infos
}

// useSnapshot calls use under e.mutex, if the snapshot exists.
func (e *Engine) useSnapshot(name string, use func(*tableSnapshot) error) error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.snapshots[name] == nil {
		return hbase.NewRequestError(hbase.SnapshotNotFound, "snapshot %s does not exist", name)
	}
	return use(e.snapshots[name])
}

// DeleteSnapshot deletes a snapshot and releases its memory.
func (e *Engine) DeleteSnapshot(name string) error {
	return e.useSnapshot(name, func(snapshot *tableSnapshot) error {
		delete(e.snapshots, name)
		e.memory.releaseBytes(snapshot.reservedBytes)
		return nil
	})
}

// RestoreSnapshot replaces the schema, regions and cells of the snapshot's table, which must be disabled.
func (e *Engine) RestoreSnapshot(name string) error {
	return e.useSnapshot(name, func(snapshot *tableSnapshot) error {
		t, err := e.findTable(snapshot.Table)
		if err != nil {
			return err
		}
		if t.IsEnabled() {
			return hbase.NewRequestError(hbase.TableNotDisabled, "cannot restore snapshot %s: disable table %s first", name, t.name)
		}
		return t.modifyTable(func() error { return t.loadSnapshot(snapshot) })
	})
}

// CloneSnapshot creates an enabled table with the schema, split keys and cells of a snapshot.
func (e *Engine) CloneSnapshot(name string, tableName hbase.TableName) (*Table, error) {
	table := &Table{engine: e, name: tableName}
	err := e.useSnapshot(name, func(snapshot *tableSnapshot) error {
		if err := e.checkNameAvailable(tableName); err != nil {
			return err
		}
		if err := table.loadSnapshot(snapshot); err != nil {
			return err
		}
		e.addTable(table)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return table, nil
}

// loadSnapshot requires the write lock, unless the table is new.
func (t *Table) loadSnapshot(snapshot *tableSnapshot) error {
	schema, err := newTableSchema(t.name, snapshot.schema.descriptor)
	if err != nil {
		return err
	}
	if err := t.engine.memory.reserveBytes(snapshot.reservedBytes - t.reservedBytes); err != nil {
		return err
	}
	regions := copyFlushedRegions(snapshot.regions, schema)
	for i := range regions {
		regions[i].ID = t.engine.newRegionID()
	}
	t.tableSchema, t.arena, t.reservedBytes, t.hasPendingRuns = schema, arena{chunks: snapshot.chunks}, snapshot.reservedBytes, false
	t.setRegions(regions)
	return nil
}
