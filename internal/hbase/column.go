package hbase

import (
	"bytes"
	"fmt"

	"github.com/hbrun/hbrun/internal/support/escape"
)

// ParseSelector parses "family:qualifier", or "family" to select all columns of a family.
func ParseSelector(name []byte) (Column, error) {
	family, qualifier, hasQualifier := bytes.Cut(name, []byte(":"))
	if len(family) == 0 || len(family) > maxFamilyNameLength {
		return Column{}, fmt.Errorf(`invalid column "%s": the family name has %d bytes, expected 1 to %d`, escape.FormatBinary(name), len(family), maxFamilyNameLength)
	}
	return Column{Family: family, Qualifier: qualifier, WholeFamily: !hasQualifier}, nil
}

// ParseColumn parses "family:qualifier". The qualifier may be empty.
func ParseColumn(name []byte) (Column, error) {
	column, err := ParseSelector(name)
	if err == nil && column.WholeFamily {
		err = fmt.Errorf(`invalid column "%s": expected family:qualifier; for an empty qualifier, write '%[1]s:' in quotes`, escape.FormatBinary(name))
	}
	return column, err
}
