package memory

import (
	"runtime/debug"
	"testing"
)

func TestExceedsShareAppliesFractionOfMemoryLimit(t *testing.T) {
	const memoryLimit = 96 << 20 // below any system limit under which the test can run
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(memoryLimit))
	for _, test := range []struct {
		share            Share
		byteCount, limit int64
		isExceeded       bool
	}{
		{CellsShare, 32 << 20, 32 << 20, false},
		{CellsShare, 32<<20 + 1, 32 << 20, true},
		{RecordsShare, 32 << 20, 16 << 20, true},
		{0.001, 8 << 20, 8 << 20, false},
		{0.001, 8<<20 + 1, 8 << 20, true},
	} {
		if limit, isExceeded := ExceedsShare(test.byteCount, test.share); limit != test.limit || isExceeded != test.isExceeded {
			t.Errorf("ExceedsShare(%d, %v) = %d, %t; expected %d, %t", test.byteCount, test.share, limit, isExceeded, test.limit, test.isExceeded)
		}
	}
}
