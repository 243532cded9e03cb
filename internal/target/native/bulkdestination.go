package native

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native/bulkload"
	"github.com/hbrun/hbrun/internal/target/native/cluster"
)

// A bulkDestination adapts a table to bulkload.Destination.
type bulkDestination struct {
	*table
}

func (d bulkDestination) FindStorage(ctx context.Context) (bulkload.Storage, error) {
	rootDir, err := d.session.target.findRootDir(ctx)
	if cluster.IsAccessDenied(err) { // the user may not flush hbase:meta
		rootDir, err = d.findRootDirFromToken(ctx)
	}
	if err != nil {
		return bulkload.Storage{}, fmt.Errorf("a bulk load requires hbase.rootdir; specify the cluster's hbase-site.xml as the target: %v", err) //nolint:errorlint // a wrapped RequestError would count as a scenario failure
	}
	return bulkload.Storage{RootDir: rootDir, Site: d.session.target.config.Site, Kerberos: d.session.target.kerberos}, nil
}

func (d bulkDestination) findRootDirFromToken(ctx context.Context) (string, error) {
	const stagingDirectory = "/staging/"
	token, err := d.createStagingDirectory(ctx, nil)
	if err != nil {
		return "", err
	}
	d.deleteStagingDirectory(ctx, nil, token)
	rootDir, _, found := strings.CutLast(token, stagingDirectory)
	if !found {
		return "", fmt.Errorf("the bulk token %s does not contain %s", token, stagingDirectory)
	}
	return rootDir, nil
}

// GetCurrentTimestamp uses the cluster's clock, so that the load is ordered correctly relative to
// other writes even if the local clock is skewed.
func (d bulkDestination) GetCurrentTimestamp(ctx context.Context) int64 {
	return d.session.lease.GetClusterTime(ctx).UnixMilli()
}

func (d bulkDestination) LoadFiles(ctx context.Context, row []byte, files []bulkload.File) (loaded bool, _ error) {
	// HBase 3 requires a bulk token. On a local file system, it makes the server copy each file a second time.
	if d.session.target.version.Major < 3 && strings.HasPrefix(files[0].URI, "file:") {
		return d.submitFiles(ctx, row, nil, files)
	}
	token, err := d.createStagingDirectory(ctx, row)
	if err != nil {
		return false, err
	}
	loaded, err = d.submitFiles(ctx, row, &token, files)
	// A load that may still be running needs its staging directory.
	if !errors.Is(err, target.ErrUnknownOutcome) && ctx.Err() == nil {
		d.deleteStagingDirectory(ctx, row, token)
	}
	return loaded, err
}

func (d bulkDestination) submitFiles(ctx context.Context, row []byte, token *string, files []bulkload.File) (loaded bool, _ error) {
	var paths []*hbase2pb.FamilyPath
	for _, file := range files {
		paths = append(paths, &hbase2pb.FamilyPath{Family: []byte(file.Family), Path: &file.URI})
	}
	// With Kerberos and without the user's delegation token, the server accesses HDFS as itself. It
	// changes the mode of each file, which only the owner may do.
	copiesFiles := d.session.target.kerberos != nil && strings.HasPrefix(files[0].URI, "hdfs:")
	err := d.locator.RunWithRegion(ctx, row, func(region *cluster.Region) (err error) {
		loaded, err = d.cluster.BulkLoadFiles(ctx, region, token, paths, copiesFiles)
		if cluster.IsIndeterminate(err) {
			// A retry is unsafe, because the server may already have moved the files.
			return d.newUnknownOutcomeError("a bulk load", row, err)
		}
		return err
	})
	return loaded, err
}

// createStagingDirectory makes the server of row create the directory through which it moves files.
func (d bulkDestination) createStagingDirectory(ctx context.Context, row []byte) (token string, _ error) {
	err := d.locator.RunWithRegion(ctx, row, func(region *cluster.Region) (err error) {
		token, err = d.cluster.PrepareBulkLoad(ctx, region)
		return err
	})
	return token, err
}

func (d bulkDestination) deleteStagingDirectory(ctx context.Context, row []byte, token string) {
	ctx, cancel := context.WithTimeout(ctx, d.cluster.GetTimeout())
	defer cancel()
	// A remaining directory does not affect the table, so it is no reason to abort a completed load.
	_ = d.locator.RunWithRegion(ctx, row, func(region *cluster.Region) error { return d.cluster.CleanupBulkLoad(ctx, region, token) })
}
