package hbase

import "bytes"

// GetPrefixEnd returns the lowest key that is greater than every key starting with prefix, or nil if
// no such key exists.
func GetPrefixEnd(prefix []byte) []byte {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] != 0xFF {
			end := bytes.Clone(prefix[:i+1])
			end[i]++
			return end
		}
	}
	return nil
}
