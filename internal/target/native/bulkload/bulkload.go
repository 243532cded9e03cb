// Package bulkload loads cells into a table through HFiles. It sorts the cells, writes one file per
// region and family to a directory that the servers can read, and submits the files.
package bulkload

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/cellsort"
	"github.com/hbrun/hbrun/internal/hbase/hfile"
	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/security/kerberos"
	"github.com/hbrun/hbrun/internal/support/escape"
	"github.com/hbrun/hbrun/internal/target"
)

// A Destination is a table on a cluster. It must be safe for concurrent use.
type Destination interface {
	// Describe returns the current families and regions, not cached ones.
	Describe(context.Context) (hbase.Description, error)
	FindStorage(context.Context) (Storage, error)
	// GetCurrentTimestamp returns the replacement for hbase.LatestTimestamp. Load calls it once, after the last block.
	GetCurrentTimestamp(context.Context) int64
	// LoadFiles sends one BulkLoadHFile request, with assign_seq_num, to the region that contains row.
	// loaded is false if a file has keys outside that region, or if the server cannot move it.
	LoadFiles(ctx context.Context, row []byte, files []File) (loaded bool, err error)
}

// Storage locates the file system of a cluster.
type Storage struct {
	// RootDir is hbase.rootdir: a file: or hdfs: URI, or a local path.
	RootDir string
	// Site has the cluster's properties. If it is nil, they are read from Hadoop's configuration directory.
	Site siteconfig.Properties
	// Kerberos is nil with simple authentication.
	Kerberos *kerberos.Client
}

// A File is a staged HFile.
type File struct {
	Family string
	URI    string
}

// sortMemoryLimit fits a million rows of 100 bytes, and keeps the process below 500 MB including GC overhead.
const sortMemoryLimit = 192 << 20

// maxAttempts limits how often files are repartitioned because their regions have split.
const maxAttempts = 8

// Load writes blocks of puts, which it retains but does not modify. Of two cells with the same row,
// column and timestamp, the later wins. The table is not modified until all blocks have been validated.
func Load(ctx context.Context, destination Destination, blocks iter.Seq2[hbase.Block, error]) (err error) {
	storage, err := destination.FindStorage(ctx)
	if err != nil {
		return err
	}
	staging, err := openStagingArea(ctx, storage)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, staging.Close()) }()
	l := &loader{destination: destination, staging: staging, zstdCodecClass: storage.Site.GetValue(hfile.ZstdCodecProperty, "")}
	if err := l.refreshDescription(ctx); err != nil {
		return err
	}
	for attempt := range maxAttempts {
		rejectedPaths, err := l.loadBlocks(ctx, blocks)
		if err != nil || len(rejectedPaths) == 0 {
			return err
		}
		// The daughter regions of a split are not visible immediately.
		if err := (target.WallClock{}).Sleep(ctx, 20*time.Millisecond<<attempt); err != nil {
			return err
		}
		blocks = staging.readAndRemoveFiles(rejectedPaths)
	}
	return fmt.Errorf("the bulk load is incomplete: its files were rejected in %d attempts; "+
		"either the regions are splitting, or the region server cannot read or move the files, which it reports only in its log", maxAttempts)
}

type loader struct {
	destination Destination
	staging     *stagingArea
	regions     []hbase.Region
	families    map[string]hbase.Family
	timestamps  *timestampAssigner // nil until the first attempt has read its input
	// zstdCodecClass is empty unless the cluster's configuration files specify it.
	zstdCodecClass string
}

func (l *loader) refreshDescription(ctx context.Context) error {
	description, err := l.destination.Describe(ctx)
	l.regions, l.families = description.Regions, map[string]hbase.Family{}
	for _, family := range description.Families {
		l.families[family.Name] = family
	}
	return err
}

// loadBlocks sorts blocks and loads them into the regions that exist after the sort. It returns the
// paths of the files that were rejected because their region changed.
func (l *loader) loadBlocks(ctx context.Context, blocks iter.Seq2[hbase.Block, error]) (rejectedPaths []string, err error) {
	sorter := cellsort.NewSorter(cellsort.Options{MemoryLimit: sortMemoryLimit})
	defer func() { err = errors.Join(err, sorter.Close()) }()
	for block, err := range blocks {
		if err == nil {
			err = l.validateBlock(block)
		}
		if err == nil {
			err = sorter.AddBlock(block)
		}
		if err == nil {
			err = context.Cause(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	if l.timestamps == nil {
		l.timestamps = &timestampAssigner{now: l.destination.GetCurrentTimestamp(ctx)}
	}
	if err := l.refreshDescription(ctx); err != nil {
		return nil, err
	}
	return l.writeAndSubmitFiles(ctx, sorter)
}

// validateBlock applies the checks that a server applies to a put but not to an HFile.
func (l *loader) validateBlock(block hbase.Block) error {
	validFamily := ""
	for cell := range block.IterateCells() {
		if family := cell.GetFamily(); validFamily == "" || string(family) != validFamily {
			validFamily = l.families[string(family)].Name
			if validFamily == "" {
				message := fmt.Sprintf("Column family %s does not exist in the table", escape.FormatBinary(family))
				return &hbase.RequestError{Class: hbase.NoSuchFamily, Message: message}
			}
		}
		if err := hbase.ValidateTimestamp(cell.GetTimestamp()); err != nil {
			return err
		}
	}
	return nil
}
