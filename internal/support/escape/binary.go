// Package escape converts arbitrary bytes to printable text.
package escape

import "strings"

// FormatBinary formats data as the HBase shell does: printable ASCII except the backslash is
// unchanged, and every other byte becomes \xNN.
func FormatBinary[Bytes ~[]byte | ~string](data Bytes) string {
	const hexDigits = "0123456789ABCDEF"
	var text strings.Builder
	for i := range len(data) {
		if b := data[i]; b >= ' ' && b <= '~' && b != '\\' {
			text.WriteByte(b)
		} else {
			text.Write([]byte{'\\', 'x', hexDigits[b>>4], hexDigits[b&0xF]})
		}
	}
	return text.String()
}
