package action

import (
	"bytes"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
)

// A keyBound is one end of a key range. An empty key is unbounded.
type keyBound struct {
	generators.Key
	inclusive bool
}

func newExactBound(key []byte, inclusive bool) keyBound {
	return keyBound{generators.Key{Bytes: key}, inclusive}
}

// setBounds converts start, stop and prefix to the two keys of an HBase scan.
func setBounds(scan *hbase.Scan, start, stop keyBound, prefix []byte) {
	low, high := start, stop
	if scan.Reversed {
		low, high = stop, start
	}
	// A partial key represents all keys with that prefix, which are included or excluded together.
	if high.Partial && high.inclusive {
		high = newExactBound(hbase.GetPrefixEnd(high.Bytes), false)
	}
	isEmptyRange := false
	if low.Partial && !low.inclusive && len(low.Bytes) > 0 {
		if end := hbase.GetPrefixEnd(low.Bytes); end != nil {
			low = newExactBound(end, true)
		} else {
			isEmptyRange = true
		}
	}
	if len(prefix) > 0 {
		if bytes.Compare(low.Bytes, prefix) < 0 {
			low = newExactBound(prefix, true)
		}
		if end := hbase.GetPrefixEnd(prefix); end != nil && (len(high.Bytes) == 0 || bytes.Compare(high.Bytes, end) >= 0) {
			high = newExactBound(end, false)
		}
	}
	if isEmptyRange {
		low = newExactBound(low.Bytes, false)
		high = low
	}
	if scan.Reversed {
		low, high = high, low
	}
	scan.Start, scan.IncludeStart, scan.Stop, scan.IncludeStop = low.Bytes, low.inclusive, high.Bytes, high.inclusive
}
