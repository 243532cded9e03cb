package shadow

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result/diff"
)

func newMismatchError[T any](subject string, actual, expected T) *diff.MismatchError {
	return &diff.MismatchError{Message: fmt.Sprintf("%s is %v on the target, but %v on the embedded engine", subject, actual, expected)}
}

// isFailure reports whether err prevents a comparison. A RequestError does not, because it is a result.
func isFailure(err error) bool {
	_, isRequestError := errors.AsType[*hbase.RequestError](err)
	return err != nil && !isRequestError
}

// compareErrors returns a mismatch if the exception classes differ, or an error if either call failed.
func compareErrors(actualErr, expectedErr error) (*diff.MismatchError, error) {
	getClass := func(err error) string {
		if requestErr, ok := errors.AsType[*hbase.RequestError](err); ok {
			return requestErr.Class
		}
		return ""
	}
	formatError := func(err error) string {
		if err == nil {
			return "none"
		}
		return "(" + err.Error() + ")"
	}
	switch {
	case isFailure(actualErr):
		return nil, actualErr
	case isFailure(expectedErr):
		return nil, convertOracleError(expectedErr)
	case getClass(actualErr) == getClass(expectedErr):
		return nil, nil
	}
	return newMismatchError("the exception", formatError(actualErr), formatError(expectedErr)), nil
}

func compareMutationResults(actual, expected hbase.MutationResult) *diff.MismatchError {
	if actual.Applied != expected.Applied {
		return newMismatchError("the result of the check", actual.Applied, expected.Applied)
	}
	return compareRows([]hbase.Block{actual.Cells}, []hbase.Block{expected.Cells})
}

// compareRows compares the results of a get, increment or append.
func compareRows(actual, expected []hbase.Block) *diff.MismatchError {
	if slices.EqualFunc(actual, expected, slices.Equal) {
		return nil
	}
	var expectedRows []diff.Row
	for i, row := range expected {
		if len(row) > 0 {
			expectedRows = append(expectedRows, diff.Row{Key: row.GetRowKey(), Cells: row, Rank: int64(i)})
		}
	}
	comparer := rowComparer{diff.NewListComparer(expectedRows, diff.Options{})}
	for _, row := range actual {
		comparer.addRows(row)
	}
	return comparer.getMismatch()
}

// A rowComparer ignores the errors of diff.Comparer, which only a failing source of expected rows causes.
type rowComparer struct{ diff.Comparer }

// newStreamingComparer reads the first expected block before it returns.
func newStreamingComparer(readExpectedBlock func() (hbase.Block, bool), reversed bool) rowComparer {
	compareKeys := bytes.Compare
	if reversed {
		compareKeys = func(a, b []byte) int { return bytes.Compare(b, a) }
	}
	remaining, _ := readExpectedBlock()
	return rowComparer{diff.NewSortedComparer(func() (row hbase.Block, _ error) {
		if len(remaining) == 0 {
			remaining, _ = readExpectedBlock()
		}
		if len(remaining) > 0 {
			row, remaining = remaining.SplitFirstRow()
		}
		return row, nil
	}, diff.Options{KeyOrder: compareKeys})}
}

func (c rowComparer) addRows(rows hbase.Block) {
	for row := range rows.IterateRows() {
		_ = c.AddRow(row.GetRowKey(), row)
	}
}

func (c rowComparer) getMismatch() *diff.MismatchError {
	differences, _, _ := c.FinishComparison()
	if differences.Empty() {
		return nil
	}
	return &diff.MismatchError{Message: "the target's rows differ from the embedded engine's, which are shown as expected", Diff: differences}
}
