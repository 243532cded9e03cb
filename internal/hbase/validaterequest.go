package hbase

import (
	"cmp"
	"fmt"
	"math"
)

// MaxRowLength is the maximum length of a row key in bytes.
const MaxRowLength = math.MaxInt16

// The functions in this file reproduce the checks of HBase's Java client. Each returns nil or a
// *RequestError of class IllegalArgument. Scenarios can match the messages that HBase defines.

// ValidateRow rejects a row key that is empty or longer than MaxRowLength.
func ValidateRow(row []byte) error {
	switch {
	case len(row) == 0:
		return newIllegalArgumentError("Row length is 0")
	case len(row) > MaxRowLength:
		return newIllegalArgumentError("Row length %d is > %d", len(row), MaxRowLength)
	}
	return nil
}

// ValidateTimestamp rejects a negative timestamp.
func ValidateTimestamp(timestamp int64) error {
	if timestamp < 0 {
		return newIllegalArgumentError("Timestamp cannot be negative. ts=%d", timestamp)
	}
	return nil
}

// ValidateMutation rejects a Put, Increment or Append without cells, which a server accepts, and
// whatever ValidateMutationFields rejects. It also validates each part of a RowMutations.
func ValidateMutation(mutation Mutation) error {
	err := ValidateMutationFields(&mutation)
	for _, part := range mutation.Parts {
		err = cmp.Or(err, ValidateMutation(part))
	}
	if err == nil && len(mutation.Cells)+len(mutation.Parts) == 0 && mutation.Kind != Delete {
		return newIllegalArgumentError("No columns to insert")
	}
	return err
}

// ValidateMutationFields rejects an invalid row key, and a negative timestamp in the mutation or in a cell.
func ValidateMutationFields(mutation *Mutation) error {
	if err := ValidateRow(mutation.Row); err != nil {
		return err
	}
	minTimestamp := mutation.Timestamp
	for cell := range mutation.Cells.IterateCells() {
		minTimestamp = min(minTimestamp, cell.GetTimestamp())
	}
	return ValidateTimestamp(minTimestamp)
}

// ValidateQuery rejects a time range that has a negative start or ends before its start.
func ValidateQuery(query Query) error {
	if r := query.TimeRange; r.From < 0 || r.To < r.From {
		return newIllegalArgumentError("invalid time range [%d, %d): expected 0 <= from <= to", r.From, r.To)
	}
	return nil
}

func newIllegalArgumentError(format string, arguments ...any) error {
	return &RequestError{Class: IllegalArgument, Message: fmt.Sprintf(format, arguments...)}
}
