package memory

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// A Budget counts the bytes that one collection retains against RecordsShare. It is not safe for concurrent use.
type Budget struct {
	// Subject names the collection in the error, in the plural, and Hint says how to avoid it.
	Subject, Hint string
	byteCount     int64
}

// itemOverhead is the size of an item's entries in lists and indexes, in bytes.
const itemOverhead = 96

// AddItem counts an item of byteCount bytes, and fails if the collection then exceeds its limit.
func (b *Budget) AddItem(byteCount int) error {
	b.byteCount += int64(byteCount + itemOverhead)
	if limit, isExceeded := ExceedsShare(b.byteCount, RecordsShare); isExceeded {
		return fmt.Errorf("%s exceed the memory limit of %s; %s", b.Subject, humanize.IBytes(uint64(limit)), b.Hint)
	}
	return nil
}
