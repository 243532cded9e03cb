package spec

import (
	"fmt"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadTextFile reads a file that a scenario refers to, with the size limit and the encodings of a scenario file.
// It returns UTF-8 without a byte-order mark.
func ReadTextFile(path string) ([]byte, error) {
	data, err := readFileWithLimit(path)
	if err != nil {
		return nil, err
	}
	if len(data) > MaxFileSize {
		return nil, fmt.Errorf("its size exceeds the limit of %d MiB", MaxFileSize>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}
