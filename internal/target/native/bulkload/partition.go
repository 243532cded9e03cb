package bulkload

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"sort"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/cellsort"
	"github.com/hbrun/hbrun/internal/hbase/hfile"
)

// maxConcurrentSubmissions limits the BulkLoadHFile calls that run while the next files are written.
const maxConcurrentSubmissions = 4

// regionFiles are the files of one region, which the server loads atomically.
type regionFiles struct {
	firstRow []byte
	files    []*familyFile
}

type familyFile struct {
	family string
	staged *stagedFile
	writer *hfile.Writer
}

// writeAndSubmitFiles partitions the sorted rows by region.
func (l *loader) writeAndSubmitFiles(ctx context.Context, sorter *cellsort.Sorter) (rejectedPaths []string, err error) {
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(1 + maxConcurrentSubmissions)
	group.Go(func() error {
		row, err := sorter.ReadRow()
		for err == nil && row != nil {
			region := &regionFiles{firstRow: bytes.Clone(row.GetRowKey())}
			row, err = l.writeRegion(ctx, region, row, sorter)
			if err != nil {
				break
			}
			group.Go(func() error {
				paths, err := l.submitFiles(ctx, region)
				mu.Lock()
				defer mu.Unlock()
				rejectedPaths = append(rejectedPaths, paths...)
				return err
			})
		}
		return err
	})
	err = group.Wait()
	return rejectedPaths, err
}

// findRegionStop returns the stop key of the region that contains row, which is empty for the last region.
func (l *loader) findRegionStop(row []byte) []byte {
	index := sort.Search(len(l.regions), func(i int) bool { return isBeforeStop(row, l.regions[i].Stop) })
	if index == len(l.regions) {
		return nil
	}
	return l.regions[index].Stop
}

func isBeforeStop(row, stop []byte) bool { return len(stop) == 0 || bytes.Compare(row, stop) < 0 }

// writeRegion writes row and the following rows of its region, and returns the first row of a later region.
func (l *loader) writeRegion(ctx context.Context, region *regionFiles, row hbase.Block, sorter *cellsort.Sorter) (nextRow hbase.Block, err error) {
	for stop := l.findRegionStop(region.firstRow); err == nil && row != nil && isBeforeStop(row.GetRowKey(), stop); {
		err = l.writeRow(ctx, region, row)
		if err == nil {
			row, err = sorter.ReadRow()
		}
	}
	for _, file := range region.files {
		if err == nil {
			err = file.writer.Finish()
		}
		err = cmp.Or(err, file.staged.Close())
	}
	return row, err
}

func (l *loader) writeRow(ctx context.Context, region *regionFiles, row hbase.Block) error {
	row, err := l.timestamps.assignTimestamps(row)
	for err == nil && len(row) > 0 {
		var cell hbase.Cell
		var file *familyFile
		cell, row = row.SplitFirstCell()
		file, err = l.getOrCreateFile(ctx, region, cell.GetFamily())
		if err == nil {
			err = file.writer.AppendCell(cell)
		}
	}
	return err
}

func (l *loader) getOrCreateFile(ctx context.Context, region *regionFiles, family []byte) (*familyFile, error) {
	for _, file := range region.files {
		if file.family == string(family) {
			return file, nil
		}
	}
	staged, err := l.staging.createFile(ctx)
	if err != nil {
		return nil, err
	}
	file := &familyFile{family: string(family), staged: staged}
	file.writer = hfile.NewWriter(staged, l.families[file.family], l.zstdCodecClass)
	region.files = append(region.files, file)
	return file, nil
}

func (l *loader) submitFiles(ctx context.Context, region *regionFiles) (rejectedPaths []string, err error) {
	var paths []string
	var files []File
	for _, file := range region.files {
		paths, files = append(paths, file.staged.path), append(files, File{Family: file.family, URI: l.staging.uriPrefix + file.staged.path})
	}
	if loaded, err := l.destination.LoadFiles(ctx, region.firstRow, files); err != nil || !loaded {
		return paths, err
	}
	// A server copies local files, so removing them now halves the peak disk usage.
	for _, path := range paths {
		err = errors.Join(err, l.staging.fileSystem.RemoveAll(path))
	}
	return nil, err
}
