package cluster

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// maxCompactionAttempts is above 1 because a server can run a minor compaction instead of the requested major one.
const maxCompactionAttempts = 4

func (r *Region) encodeSpecifier() *pb.RegionSpecifier {
	return protocol.EncodeRegionSpecifier(r.Specifier)
}

// FlushRegion returns after the region's memstore has been written to files.
func (c *Cluster) FlushRegion(ctx context.Context, region *Region) error {
	return PollUntil(ctx, func() (bool, error) {
		if flushed, err := c.requestFlush(ctx, region); flushed || err != nil {
			return true, err
		}
		// flushed is false both for an empty region and for one that is already flushing.
		megabytes, err := c.getMemstoreMegabytes(ctx, region)
		return megabytes == 0, err
	})
}

func (c *Cluster) requestFlush(ctx context.Context, region *Region) (flushed bool, _ error) {
	var response hbase2pb.FlushRegionResponse
	err := c.callService(ctx, region.Server, rpc.AdminService, "FlushRegion", &hbase2pb.FlushRegionRequest{Region: region.encodeSpecifier()}, &response)
	return response.GetFlushed(), err
}

// listRegionLoads returns the metrics of all regions that have the table and the server of region.
func (c *Cluster) listRegionLoads(ctx context.Context, region *Region) ([]*pb.RegionLoad, error) {
	var response hbase2pb.GetRegionLoadResponse
	request := &hbase2pb.GetRegionLoadRequest{TableName: protocol.EncodeTableName(region.Table)}
	err := c.callService(ctx, region.Server, rpc.AdminService, "GetRegionLoad", request, &response)
	return response.RegionLoads, err
}

func (c *Cluster) getMemstoreMegabytes(ctx context.Context, region *Region) (uint32, error) {
	loads, err := c.listRegionLoads(ctx, region)
	if err != nil {
		return 0, err
	}
	for _, load := range loads {
		if bytes.Equal(load.GetRegionSpecifier().GetValue(), region.Specifier.Name) {
			return load.GetMemstoreSize_MB(), nil
		}
	}
	return 0, TransientError(fmt.Sprintf("region %s is no longer on the server %s", escape.FormatBinary(region.Specifier.Name), region.Server.Address))
}

func (c *Cluster) listStoreFiles(ctx context.Context, region *Region) (paths []string, _ error) {
	var response hbase2pb.GetStoreFileResponse
	err := c.callService(ctx, region.Server, rpc.AdminService, "GetStoreFile", &hbase2pb.GetStoreFileRequest{Region: region.encodeSpecifier()}, &response)
	return response.StoreFile, err
}

// CompactRegion returns after a major compaction has replaced the region's files. It compares the file
// lists, because a server accepts the request even if it will not compact. For minorOnlyFamilies it
// only waits for the compaction that their policy selects, if any.
func (c *Cluster) CompactRegion(ctx context.Context, region *Region, minorOnlyFamilies []string) error {
	var hasOldFiles bool
	for range maxCompactionAttempts {
		filesBefore, err := c.listFilesAfterCompaction(ctx, region)
		if err != nil || len(filesBefore) == 0 {
			return err
		}
		request := &hbase2pb.CompactRegionRequest{Region: region.encodeSpecifier(), Major: new(true)}
		if err := c.callService(ctx, region.Server, rpc.AdminService, "CompactRegion", request, &hbase2pb.CompactRegionResponse{}); err != nil {
			return err
		}
		filesAfter, err := c.listFilesAfterCompaction(ctx, region)
		if err != nil {
			return err
		}
		filesAfter = slices.DeleteFunc(filesAfter, func(file string) bool { return slices.Contains(minorOnlyFamilies, path.Base(path.Dir(file))) })
		hasOldFiles = slices.ContainsFunc(filesAfter, func(file string) bool { return slices.Contains(filesBefore, file) })
		if !hasOldFiles && hasOneFilePerFamily(filesAfter) {
			return nil
		}
	}
	if hasOldFiles {
		return fmt.Errorf("the region server at %s did not compact the region with start key '%s'; check that compactions are enabled and that the compaction policy supports major ones, and check the server's log",
			region.Server.Address, escape.FormatBinary(region.Start))
	}
	return nil // concurrent writes continue to add files
}

func hasOneFilePerFamily(files []string) bool {
	directories := map[string]bool{}
	for _, file := range files {
		directories[path.Dir(file)] = true
	}
	return len(directories) == len(files)
}

func (c *Cluster) getRegionInfo(ctx context.Context, region *Region) (*hbase2pb.GetRegionInfoResponse, error) {
	request, response := &hbase2pb.GetRegionInfoRequest{Region: region.encodeSpecifier(), CompactionState: new(true)}, &hbase2pb.GetRegionInfoResponse{}
	return response, c.callService(ctx, region.Server, rpc.AdminService, "GetRegionInfo", request, response)
}

// listFilesAfterCompaction first waits until no compaction is running in region.
func (c *Cluster) listFilesAfterCompaction(ctx context.Context, region *Region) ([]string, error) {
	err := PollUntil(ctx, func() (bool, error) {
		info, err := c.getRegionInfo(ctx, region)
		return info.GetCompactionState() == hbase2pb.GetRegionInfoResponse_NONE, err
	})
	if err != nil {
		return nil, err
	}
	return c.listStoreFiles(ctx, region)
}
