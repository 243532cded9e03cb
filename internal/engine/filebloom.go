package engine

import (
	"bytes"
	"sync"
)

// fileBloomFilters builds each bloom filter of a store file on first use.
type fileBloomFilters struct {
	getGeneralFilter, getDeleteFamilyFilter func() *bloomFilter
}

func (f *family) newFileBloomFilters(chunks chunkList, file *segment, hasFamilyMarkers bool) *fileBloomFilters {
	return &fileBloomFilters{
		getGeneralFilter: sync.OnceValue(func() *bloomFilter {
			isRowCol := f.bloomType == "ROWCOL"
			return newBloomFilter(chunks, file, isRowCol, func(c *cell) (cellKey, bool) {
				if isRowCol {
					return createFirstOnColumn(c.row, c.qualifier), true
				}
				return createFirstOnRow(f.getBloomRow(c.row)), true
			})
		}),
		getDeleteFamilyFilter: sync.OnceValue(func() *bloomFilter {
			if !hasFamilyMarkers {
				return &bloomFilter{}
			}
			return newBloomFilter(chunks, file, false, func(c *cell) (cellKey, bool) { return createFirstOnRow(c.row), c.isFamilyMarker() })
		}),
	}
}

// getBloomRow returns the part of row that the general bloom filter hashes.
func (f *family) getBloomRow(row []byte) []byte {
	if f.bloomPrefixLength > 0 {
		return row[:min(len(row), f.bloomPrefixLength)]
	}
	return row
}

// shouldUseFile reports whether the key range and the bloom filter of file match a read of explicit columns.
func (s *storeScanner) shouldUseFile(file *storeLayer) bool {
	scan, qualifiers, segment := &s.parent.scan, s.columns.qualifiers, file.segments[0]
	minRow, maxRow := scan.Start, scan.Stop
	if scan.Reversed {
		minRow, maxRow = maxRow, minRow
	}
	firstRow := s.chunks.getRow(segment.getRef(position{}))
	lastRow := s.chunks.getRow(segment.getRef(segment.getPrevious(segment.getEnd())))
	if bytes.Compare(lastRow, minRow) < 0 || len(maxRow) > 0 && bytes.Compare(firstRow, maxRow) > 0 {
		return false
	}
	switch prefixLength := s.store.bloomPrefixLength; {
	case s.store.bloomType == "ROWCOL":
		return !s.parent.isSingleRow || len(qualifiers) > 1 || file.bloomFilters.getGeneralFilter().mayContainColumn(scan.Start, qualifiers[0])
	case s.store.bloomType == "NONE":
		return true
	case s.parent.isSingleRow, prefixLength > 0 && len(findCommonPrefix(minRow, maxRow)) >= prefixLength:
		return file.bloomFilters.getGeneralFilter().mayContainColumn(s.store.getBloomRow(scan.Start), nil)
	}
	return true
}

// startsWithFakeCell reports whether HBase's scanner of file starts at a fake cell on the start row.
//
// A forward read of explicit columns first seeks to the family markers of its start row. If the
// bloom filter excludes them, HBase skips the seek and uses a fake cell as the scanner's position.
// That cell is never returned, but its row is passed to the filter and counted as scanned.
func (s *storeScanner) startsWithFakeCell(file *storeLayer) bool {
	switch scan := &s.parent.scan; {
	case scan.Reversed || !scan.IncludeStart:
		return false
	case s.store.bloomType == "ROWCOL":
		return !file.bloomFilters.getGeneralFilter().mayContainColumn(scan.Start, nil)
	default:
		return len(s.columns.qualifiers[0]) > 0 && !file.bloomFilters.getDeleteFamilyFilter().mayContainKey(createFirstOnRow(scan.Start))
	}
}
