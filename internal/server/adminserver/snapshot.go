package adminserver

import (
	"cmp"
	"slices"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
)

const snapshotLayoutVersion = 2

func (c *call) createSnapshot(request *hbase2pb.SnapshotRequest) (*hbase2pb.SnapshotResponse, error) {
	description := request.Snapshot
	id, err := c.procedures.runProcedure(request, func() error {
		t, err := c.findTable(hbase.ParseTableName(description.GetTable()))
		if err != nil {
			return hbase.NewRequestError(createSnapshotException, "cannot take snapshot %s: table %q does not exist", description.GetName(), description.GetTable())
		}
		if t.data == nil {
			return newUnsupportedError("a snapshot of the system table %s", t.name)
		}
		skipsFlush := description.GetType() == hbase2pb.SnapshotDescription_SKIPFLUSH
		if err := c.engine.CreateSnapshot(description.GetName(), t.name, skipsFlush, c.backend.Time); err != nil {
			return err
		}
		c.snapshotRequests[description.GetName()] = description
		return nil
	})
	return &hbase2pb.SnapshotResponse{ExpectedTimeout: new(int64(pollTimeoutMillis)), ProcId: &id}, err
}

// describeSnapshots requires procedures.mutex.
func (c *call) describeSnapshots() (descriptions []*hbase2pb.SnapshotDescription) {
	for _, info := range c.engine.ListSnapshots() {
		description := proto.CloneOf(cmp.Or(c.snapshotRequests[info.Name], &hbase2pb.SnapshotDescription{}))
		description.Name, description.Table, description.Version = &info.Name, new(info.Table.String()), new(int32(snapshotLayoutVersion))
		description.CreationTime = new(cmp.Or(max(description.GetCreationTime(), 0), info.CreationTime.UnixMilli()))
		descriptions = append(descriptions, description)
	}
	return descriptions
}

// findSnapshot requires procedures.mutex.
func (c *call) findSnapshot(name, errorClass string) (*hbase2pb.SnapshotDescription, error) {
	descriptions := c.describeSnapshots()
	index := slices.IndexFunc(descriptions, func(description *hbase2pb.SnapshotDescription) bool { return description.GetName() == name })
	if index < 0 {
		return nil, hbase.NewRequestError(errorClass, "snapshot %s does not exist", name)
	}
	return descriptions[index], nil
}

func (c *call) listSnapshots(*pb.EmptyMsg) (*hbase2pb.GetCompletedSnapshotsResponse, error) {
	c.procedures.mutex.Lock()
	defer c.procedures.mutex.Unlock()
	return &hbase2pb.GetCompletedSnapshotsResponse{Snapshots: c.describeSnapshots()}, nil
}

func (c *call) isSnapshotDone(request *hbase2pb.SnapshotRequest) (*hbase2pb.BoolResponse, error) {
	c.procedures.mutex.Lock()
	defer c.procedures.mutex.Unlock()
	_, err := c.findSnapshot(request.Snapshot.GetName(), unknownSnapshotException)
	return newBoolResponse(true), err
}

func (c *call) deleteSnapshot(request *hbase2pb.SnapshotRequest) error {
	c.procedures.mutex.Lock()
	defer c.procedures.mutex.Unlock()
	delete(c.snapshotRequests, request.Snapshot.GetName())
	return c.engine.DeleteSnapshot(request.Snapshot.GetName())
}

// restoreSnapshot restores the snapshot's own table if it exists, and otherwise clones the snapshot.
func (c *call) restoreSnapshot(request *hbase2pb.SnapshotRequest) error {
	name := request.Snapshot.GetName()
	description, err := c.findSnapshot(name, hbase.SnapshotNotFound)
	if err != nil {
		return err
	}
	ageSeconds := float64(c.backend.Time.Now().UnixMilli()-description.GetCreationTime()) / 1000
	if ttl := description.GetTtl(); ttl > 0 && ageSeconds > float64(ttl) {
		return hbase.NewRequestError(expiredSnapshotException, "snapshot %s has exceeded its TTL of %d seconds", name, ttl)
	}
	tableName := hbase.ParseTableName(cmp.Or(request.Snapshot.GetTable(), description.GetTable()))
	if _, err := c.findTable(tableName); err != nil {
		return c.cloneSnapshot(name, tableName, request.GetStoreFileTracker())
	}
	if tableName.String() != description.GetTable() {
		return hbase.NewRequestError(hbase.TableExists, "cannot clone snapshot %s: table %s already exists", name, tableName)
	}
	return c.engine.RestoreSnapshot(name)
}

// cloneSnapshot retains the snapshot's store file tracker if trackerName is empty.
func (c *call) cloneSnapshot(name string, tableName hbase.TableName, trackerName string) error {
	if err := validateTrackerName(cmp.Or(trackerName, defaultTracker)); err != nil {
		return err
	}
	data, err := c.engine.CloneSnapshot(name, tableName)
	if err != nil || trackerName == "" {
		return err
	}
	return data.Alter(c.backend.Time, newTableTrackerSetter(trackerName))
}
