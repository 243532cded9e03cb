package cluster

import (
	"context"
	"fmt"
	"strings"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
)

// PrepareBulkLoad returns a bulk token, which is the path of a new staging directory on the server.
func (c *Cluster) PrepareBulkLoad(ctx context.Context, region *Region) (token string, _ error) {
	var response hbase2pb.PrepareBulkLoadResponse
	request := &hbase2pb.PrepareBulkLoadRequest{TableName: protocol.EncodeTableName(region.Table), Region: region.encodeSpecifier()}
	err := c.callService(ctx, region.Server, rpc.ClientService, "PrepareBulkLoad", request, &response)
	return response.GetBulkToken(), err
}

// BulkLoadFiles sends one BulkLoadHFile request, without retries. It returns false if a file has keys
// outside region, or if the server cannot move it to the directory of token, which may be nil before HBase 3.
func (c *Cluster) BulkLoadFiles(ctx context.Context, region *Region, token *string, files []*hbase2pb.FamilyPath, copiesFiles bool) (loaded bool, _ error) {
	var response pb.BulkLoadHFileResponse
	request := &hbase2pb.BulkLoadHFileRequest{Region: region.encodeSpecifier(), FamilyPath: files, AssignSeqNum: new(true), BulkToken: token, CopyFile: &copiesFiles}
	err := c.callService(ctx, region.Server, rpc.ClientService, "BulkLoadHFile", request, &response)
	return response.GetLoaded(), err
}

// CleanupBulkLoad deletes the staging directory of token. region may be any region of the table.
func (c *Cluster) CleanupBulkLoad(ctx context.Context, region *Region, token string) error {
	request := &hbase2pb.CleanupBulkLoadRequest{BulkToken: &token, Region: region.encodeSpecifier()}
	return c.callService(ctx, region.Server, rpc.ClientService, "CleanupBulkLoad", request, &pb.EmptyMsg{})
}

// FindRootDir derives hbase.rootdir, which no RPC returns, from the path of a file of hbase:meta. It caches the result.
func (c *Cluster) FindRootDir(ctx context.Context) (string, error) {
	const metaDirectory = "/data/hbase/meta/"
	if cached := c.rootDir.Load(); cached != nil {
		return *cached, nil
	}
	var files []string
	err := c.RunWithRetries(ctx, func() error {
		address, err := c.findMetaAddress(ctx)
		if err != nil {
			return err
		}
		meta := &Region{Specifier: metaRegion, Server: protocol.ServerName{Address: address}}
		files, err = c.listStoreFiles(ctx, meta)
		if err != nil || len(files) > 0 {
			return err
		}
		// A recently created cluster has not flushed hbase:meta yet.
		if _, err := c.requestFlush(ctx, meta); err != nil {
			return err
		}
		return TransientError("hbase:meta has no store files")
	})
	if err != nil {
		return "", err
	}
	rootDir, _, found := strings.CutLast(files[0], metaDirectory)
	if !found {
		return "", fmt.Errorf("cannot derive hbase.rootdir from the path %s, which does not contain %s", files[0], metaDirectory)
	}
	c.rootDir.Store(&rootDir)
	return rootDir, nil
}
