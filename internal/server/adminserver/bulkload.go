package adminserver

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/hfile"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
	"github.com/hbrun/hbrun/internal/server/backend"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// bulkToken stands for HBase's staging directory. Clients only send it back.
const bulkToken = "hbrun-staging"

// errOutsideRegion makes the client split the file and send the parts.
var errOutsideRegion = errors.New("the file has a row outside the region")

func (c *call) checkBulkLoadAllowed() error {
	if !c.backend.AllowBulkLoad {
		return &hbase.UnsupportedError{
			Target: "a server that accepts remote clients", Feature: "bulk load", Hint: "bind it to loopback, because a bulk load opens paths that the client names",
		}
	}
	return nil
}

func (c *call) prepareBulkLoad(*pb.EmptyMsg) (*hbase2pb.PrepareBulkLoadResponse, error) {
	return &hbase2pb.PrepareBulkLoadResponse{BulkToken: new(bulkToken)}, c.checkBulkLoadAllowed()
}

// bulkLoadFiles loads all files or none. It never removes one: HBase moves a file only within one
// HDFS, and copies a local file regardless of copy_file (see FSUtils.isSameHdfs).
func (c *call) bulkLoadFiles(request *hbase2pb.BulkLoadHFileRequest) (*hbase2pb.BoolResponse, error) {
	if err := c.checkBulkLoadAllowed(); err != nil {
		return nil, err
	}
	if request.BulkToken == nil && !request.GetAssignSeqNum() { // a token implies assign_seq_num
		return nil, newUnsupportedError("a bulk load without assign_seq_num")
	}
	r, err := c.findOnlineRegion(request.Region)
	if err != nil {
		return nil, err
	}
	if err := r.checkUserTable(); err != nil {
		return nil, err
	}
	for _, file := range request.FamilyPath {
		if _, err := r.selectStoreStats([]string{string(file.Family)}); err != nil {
			return nil, err
		}
	}
	load := bulkLoad{region: r, files: request.FamilyPath, retainsCells: c.backend.Observer != nil}
	err = r.data.BulkLoad(c.ctx, load.iterateBlocks, c.backend.Time)
	if errors.Is(err, errOutsideRegion) {
		return newBoolResponse(false), nil
	}
	if err == nil && load.retainsCells {
		c.backend.Observer(load.describeRequest())
	}
	return newBoolResponse(true), err
}

// A bulkLoad reads and validates the files of one request.
type bulkLoad struct {
	region       region
	files        []*hbase2pb.FamilyPath
	retainsCells bool
	cells        hbase.Block // of all files, if retainsCells is true
	lastCell     hbase.Cell  // of the current file
}

func (l *bulkLoad) iterateBlocks(yield func(hbase.Block, error) bool) {
	for _, file := range l.files {
		isStopped := false
		err := l.readFile(file, func(block hbase.Block) bool {
			isStopped = !yield(block, nil)
			return !isStopped
		})
		if err != nil {
			yield(nil, convertFileError(file.GetPath(), err))
		}
		if err != nil || isStopped {
			return
		}
	}
}

func convertFileError(uri string, err error) error {
	if unsupported, ok := errors.AsType[*hbase.UnsupportedError](err); ok {
		return newUnsupportedError("%s (%s)", unsupported.Feature, uri)
	}
	if errors.Is(err, errOutsideRegion) {
		return err
	}
	return hbase.NewRequestError(hbase.DoNotRetry, "cannot bulk load %s: %v", uri, err)
}

// openLocalFile parses uri as Hadoop does, without percent-decoding.
func openLocalFile(uri string) (*os.File, error) {
	path := strings.TrimPrefix(uri, "file:")
	if hostAndPath, hasHost := strings.CutPrefix(path, "//"); hasHost {
		path = strings.TrimPrefix(hostAndPath, "localhost")
	}
	if !strings.HasPrefix(path, "/") {
		return nil, newUnsupportedError("a bulk load from any location but an absolute local path")
	}
	// Opening a named pipe would block.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, errors.New("it is not a regular file"))
	}
	return os.Open(path)
}

func (l *bulkLoad) readFile(familyPath *hbase2pb.FamilyPath, yield func(hbase.Block) bool) error {
	file, err := openLocalFile(familyPath.GetPath())
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	l.lastCell = nil
	for block, err := range hfile.ReadBlocks(file) {
		if err != nil {
			return err
		}
		cells, err := l.selectCells(block, familyPath.Family)
		if err != nil || !yield(cells) {
			return err
		}
	}
	if l.lastCell == nil {
		return errors.New("the file has no cells")
	}
	return nil
}

// selectCells validates block. Of several cells with one key it returns the first, which HBase reads.
func (l *bulkLoad) selectCells(block hbase.Block, family []byte) (hbase.Block, error) {
	cells := make(hbase.Block, 0, len(block))
	for cell := range block.IterateCells() {
		order := 1
		if l.lastCell != nil {
			order = cmp.Or(bytes.Compare(cell.GetRow(), l.lastCell.GetRow()), hbase.CompareInRow(cell, l.lastCell))
		}
		switch {
		case !l.region.ContainsRow(cell.GetRow()):
			return nil, errOutsideRegion
		case order < 0:
			return nil, fmt.Errorf("%s is out of order", describeCell(cell))
		case !bytes.Equal(cell.GetFamily(), family):
			return nil, fmt.Errorf("%s is in a file of family %s", describeCell(cell), escape.FormatBinary(family))
		case cell.GetTimestamp() == hbase.LatestTimestamp:
			return nil, newUnsupportedError("an HFile in which %s has the timestamp LATEST_TIMESTAMP", describeCell(cell))
		case order > 0:
			cells = cells.AppendCell(cell)
		}
		l.lastCell = cell
	}
	if l.retainsCells {
		l.cells = append(l.cells, cells...)
	}
	return cells, nil
}

func describeCell(cell hbase.Cell) string {
	return fmt.Sprintf("the cell %s of row %s", escape.FormatBinary(cell.GetColumnName()), escape.FormatBinary(cell.GetRow()))
}

func (l *bulkLoad) describeRequest() backend.Request {
	request := backend.Request{Operation: backend.BulkLoad, Table: l.region.name, Cells: l.cells, CallCount: 1}
	for row := range l.cells.IterateRows() {
		request.Keys = append(request.Keys, row.GetRowKey())
	}
	return request
}
