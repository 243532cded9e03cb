package engine

import "github.com/hbrun/hbrun/internal/hbase"

// PageLimits end a page as they do in a region server. A limit of 0 is disabled.
type PageLimits struct {
	MaxResults int
	// MaxResultSize is compared with the sum of the cells' Java heap sizes.
	MaxResultSize int
	// AllowPartialRows lets MaxResultSize end a page within a row, unless the filter needs complete rows.
	AllowPartialRows bool
}

// A pageBuilder divides rows into results until a limit is reached.
type pageBuilder struct {
	page   hbase.ScanPage
	limits PageLimits
	// countsHeapSize is false if limits.MaxResultSize applies to len(page.Cells) instead.
	countsHeapSize        bool
	resultCount, heapSize int
	// isAtCellLimit is true if the last result would also have ended within its row.
	isAtCellLimit bool
}

func newPageBuilder(buffer hbase.Block, maxResults, maxBytes int) pageBuilder {
	return pageBuilder{page: hbase.ScanPage{Cells: buffer}, limits: PageLimits{MaxResults: maxResults, MaxResultSize: maxBytes}}
}

// finishPage returns only the page's ReadStats with an error.
func (b *pageBuilder) finishPage(err error) (hbase.ScanPage, error) {
	if err != nil {
		return hbase.ScanPage{ReadStats: b.page.ReadStats}, err
	}
	return b.page, nil
}

// isFull is false for a page without results, so that every page makes progress.
func (b *pageBuilder) isFull() bool {
	return b.resultCount > 0 && (b.resultCount == b.limits.MaxResults || b.hasReachedSize(len(b.page.Cells)))
}

func (b *pageBuilder) hasReachedSize(byteCount int) bool {
	if b.countsHeapSize {
		byteCount = b.heapSize
	}
	return b.limits.MaxResultSize > 0 && byteCount >= b.limits.MaxResultSize
}

// addResults counts the leading results of row that fit in the page, and returns their length. row starts
// at offset in the page's Cells, and a result has at most batch cells unless that is 0.
func (b *pageBuilder) addResults(row hbase.Block, offset, batch int) (length int) {
	if batch == 0 && !b.countsHeapSize {
		b.resultCount++
		return len(row)
	}
	for rest, cellCount := row, 0; ; {
		var c hbase.Cell
		c, rest = rest.SplitFirstCell()
		length, cellCount, b.heapSize = len(row)-len(rest), cellCount+1, b.heapSize+computeHeapSize(c)
		b.isAtCellLimit = cellCount == batch || b.limits.AllowPartialRows && b.hasReachedSize(offset+length)
		if len(rest) > 0 && !b.isAtCellLimit {
			continue
		}
		b.resultCount++
		if len(rest) == 0 || b.resultCount == b.limits.MaxResults || b.hasReachedSize(offset+length) {
			return length
		}
		b.page.Splits, cellCount = append(b.page.Splits, offset+length), 0
	}
}

// computeHeapSize is ByteBufferKeyValue.heapSize with compressed pointers, which applies to a cell in
// a memstore. A cell from a store file can differ by a few bytes.
func computeHeapSize(c hbase.Cell) int {
	const objectSize, alignment = 32, 8
	return (objectSize + len(c) + alignment - 1) &^ (alignment - 1)
}
