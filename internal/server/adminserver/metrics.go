package adminserver

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
	"github.com/hbrun/hbrun/internal/support/escape"
)

func newNoSuchFamilyError(family []byte, tableName string) error {
	return hbase.NewRequestError(hbase.NoSuchFamily, "table %s has no family %s", tableName, escape.FormatBinary(family))
}

// listRegionStats reports one empty file in each store of a system table. Clients derive the root
// directory from the path of such a file.
func (t table) listRegionStats() []engine.RegionStats {
	if t.data != nil {
		return t.data.ListRegionStats()
	}
	stats := engine.RegionStats{RegionInfo: systemRegion}
	for _, family := range systemFamilies[t.name] {
		stats.Stores = append(stats.Stores, engine.StoreStats{Family: family, FileIDs: []uint64{0}})
	}
	return []engine.RegionStats{stats}
}

// getStoreStats returns nil if the region was replaced concurrently.
func (r region) getStoreStats() []engine.StoreStats {
	for _, stats := range r.listRegionStats() {
		if stats.ID == r.ID {
			return stats.Stores
		}
	}
	return nil
}

// selectStoreStats selects all stores if families is empty.
func (r region) selectStoreStats(families []string) (selected []engine.StoreStats, _ error) {
	stores := r.getStoreStats()
	if len(families) == 0 {
		return stores, nil
	}
	for _, family := range families {
		index := slices.IndexFunc(stores, func(store engine.StoreStats) bool { return store.Family == family })
		if index < 0 {
			return nil, newNoSuchFamilyError([]byte(family), r.name.String())
		}
		selected = append(selected, stores[index])
	}
	return selected, nil
}

// listStoreFiles returns paths in HBase's layout. The files do not exist, but their root directory
// must, because a client that stages a bulk load checks that it is on the same machine.
func (c *call) listStoreFiles(request *hbase2pb.GetStoreFileRequest) (*hbase2pb.GetStoreFileResponse, error) {
	r, err := c.findOnlineRegion(request.Region)
	if err != nil {
		return nil, err
	}
	stores, err := r.selectStoreStats(convertFamilies(request.Family...))
	_, encodedName := r.formatName()
	directory := path.Join("/", filepath.ToSlash(os.TempDir()), "data", r.name.Namespace, r.name.Qualifier, encodedName)
	var response hbase2pb.GetStoreFileResponse
	for _, store := range stores {
		for _, id := range store.FileIDs {
			response.StoreFile = append(response.StoreFile, fmt.Sprintf("file:%s/%s/%032x", directory, store.Family, id))
		}
	}
	return &response, err
}

// convertToMegabytes rounds down as HBase does, but returns 0 only for 0 bytes.
func convertToMegabytes(byteCount int64) *uint32 {
	return new(uint32(max(byteCount>>20, min(byteCount, 1))))
}

// findOldestMajorCompaction returns 0 if no store has had a major compaction.
func findOldestMajorCompaction(stores []engine.StoreStats) (timestamp int64) {
	for _, store := range stores {
		if timestamp == 0 || store.LastMajorCompaction != 0 && store.LastMajorCompaction < timestamp {
			timestamp = store.LastMajorCompaction
		}
	}
	return timestamp
}

func encodeRegionLoad(r region, stores []engine.StoreStats) *pb.RegionLoad {
	var fileCount, fileBytes, memstoreBytes int64
	for _, store := range stores {
		fileCount, fileBytes, memstoreBytes = fileCount+int64(len(store.FileIDs)), fileBytes+store.FileBytes, memstoreBytes+store.MemstoreBytes
	}
	name, _ := r.formatName()
	return &pb.RegionLoad{
		RegionSpecifier: protocol.EncodeRegionSpecifier(protocol.RegionSpecifier{Name: name}),
		Stores:          new(uint32(len(stores))), Storefiles: new(uint32(fileCount)), DataLocality: new(float32(1)),
		StorefileSize_MB: convertToMegabytes(fileBytes), StoreUncompressedSize_MB: convertToMegabytes(fileBytes),
		MemstoreSize_MB: convertToMegabytes(memstoreBytes), LastMajorCompactionTs: new(uint64(findOldestMajorCompaction(stores))),
	}
}

func encodeRegionLoads(tables []table) (loads []*pb.RegionLoad) {
	for _, t := range tables {
		for _, stats := range t.listRegionStats() {
			if r := (region{t, stats.RegionInfo}); r.isOnline() {
				loads = append(loads, encodeRegionLoad(r, stats.Stores))
			}
		}
	}
	return loads
}

func (c *call) getRegionLoad(request *hbase2pb.GetRegionLoadRequest) (*hbase2pb.GetRegionLoadResponse, error) {
	tables := slices.DeleteFunc(c.listTables(), func(t table) bool {
		return request.TableName != nil && t.name != protocol.DecodeTableName(request.TableName)
	})
	return &hbase2pb.GetRegionLoadResponse{RegionLoads: encodeRegionLoads(tables)}, nil
}

func encodeCompactionTime(stores []engine.StoreStats) (*pb.MajorCompactionTimestampResponse, error) {
	return &pb.MajorCompactionTimestampResponse{CompactionTimestamp: new(findOldestMajorCompaction(stores))}, nil
}

// getTableCompactionTime returns 0 for an unknown table, as HBase does.
func (c *call) getTableCompactionTime(request *hbase2pb.TableRequest) (*pb.MajorCompactionTimestampResponse, error) {
	var stores []engine.StoreStats
	if t, err := c.findTable(protocol.DecodeTableName(request.TableName)); err == nil {
		for _, stats := range t.listRegionStats() {
			stores = append(stores, stats.Stores...)
		}
	}
	return encodeCompactionTime(stores)
}

// getRegionCompactionTime returns 0 for an unknown region, as HBase does.
func (c *call) getRegionCompactionTime(request *hbase2pb.RegionRequest) (*pb.MajorCompactionTimestampResponse, error) {
	var stores []engine.StoreStats
	if r, err := c.findRegion(request.Region.GetValue()); err == nil {
		stores = r.getStoreStats()
	}
	return encodeCompactionTime(stores)
}
