package hbase

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

// assertRequestError expects nil if message is empty, and otherwise a *RequestError of class that
// contains message.
func assertRequestError(t *testing.T, err error, class, message string) {
	t.Helper()
	if message == "" {
		if err != nil {
			t.Errorf("unexpected error: %v", err)
		}
		return
	}
	if actual, ok := errors.AsType[*RequestError](err); !ok || actual.Class != class || !strings.Contains(actual.Message, message) {
		t.Errorf("actual error: %v; expected a %s that contains %q", err, class, message)
	}
}

func TestValidateRowChecksLength(t *testing.T) {
	for length, message := range map[int]string{0: "Row length is 0", 1: "", 32767: "", 32768: "Row length 32768 is > 32767"} {
		assertRequestError(t, ValidateRow(make([]byte, length)), IllegalArgument, message)
	}
}

func TestValidateMutationAppliesClientChecks(t *testing.T) {
	row := []byte("r")
	validCells := Block(nil).AppendCell(newCell("r", "f:a", 0, TypePut))
	invalidCells := validCells.AppendCell(newCell("r", "f:b", -2, TypePut))
	for name, test := range map[string]struct {
		mutation Mutation
		message  string
	}{
		"put at timestamp 0":      {Mutation{Kind: Put, Row: row, Cells: validCells}, ""},
		"row delete":              {Mutation{Kind: Delete, Row: row, Timestamp: LatestTimestamp}, ""},
		"empty row key":           {Mutation{Kind: Delete}, "Row length is 0"},
		"put without cells":       {Mutation{Kind: Put, Row: row}, "No columns to insert"},
		"increment without cells": {Mutation{Kind: Increment, Row: row}, "No columns to insert"},
		"negative row timestamp":  {Mutation{Kind: Delete, Row: row, Timestamp: -1}, "ts=-1"},
		"negative cell timestamp": {Mutation{Kind: Put, Row: row, Cells: invalidCells, Timestamp: LatestTimestamp}, "ts=-2"},
	} {
		t.Run(name, func(t *testing.T) {
			assertRequestError(t, ValidateMutation(test.mutation), IllegalArgument, test.message)
		})
	}
}

func TestValidateQueryChecksTimeRange(t *testing.T) {
	for timeRange, message := range map[TimeRange]string{AllTime: "", {5, 5}: "", {-1, 5}: "[-1, 5)", {6, 5}: "[6, 5)"} {
		assertRequestError(t, ValidateQuery(Query{TimeRange: timeRange}), IllegalArgument, message)
	}
}

func TestTimeRangeIsHalfOpenExceptAllTime(t *testing.T) {
	for timestamp, expected := range []bool{false, true, true, false} {
		if actual := (TimeRange{From: 1, To: 3}).Contains(int64(timestamp)); actual != expected {
			t.Errorf("[1, 3) contains %d: %t, expected %t", timestamp, actual, expected)
		}
	}
	if !AllTime.Contains(LatestTimestamp) {
		t.Error("AllTime does not contain LatestTimestamp")
	}
}

func TestParseColumnSplitsAtFirstColon(t *testing.T) {
	longestFamily := strings.Repeat("f", 127)
	for name, expected := range map[string]Column{
		"f:a:b":             {Family: []byte("f"), Qualifier: []byte("a:b")},
		"f:":                {Family: []byte("f"), Qualifier: []byte{}},
		longestFamily + ":": {Family: []byte(longestFamily), Qualifier: []byte{}},
	} {
		if actual, err := ParseColumn([]byte(name)); err != nil || !cmp.Equal(actual, expected) {
			t.Errorf("ParseColumn(%q) = %v, %v; expected %v", name, actual, err, expected)
		}
	}
	for name, message := range map[string]string{
		"f\x00":               `write 'f\x00:'`,
		":q":                  "has 0 bytes, expected 1 to 127",
		longestFamily + "f:q": "has 128 bytes",
	} {
		_, err := ParseColumn([]byte(name))
		errtest.AssertErrorContains(t, err, message)
	}
}

func TestParseSelectorAcceptsFamily(t *testing.T) {
	expected := Column{Family: []byte("f"), WholeFamily: true}
	if actual, err := ParseSelector([]byte("f")); err != nil || !cmp.Equal(actual, expected) {
		t.Errorf("actual %v, %v; expected %v", actual, err, expected)
	}
}

func TestGetSimpleClassNameRemovesPackageAndEnclosingClass(t *testing.T) {
	for class, expected := range map[string]string{DoNotRetry: "DoNotRetryIOException", "a.Outer$Inner": "Inner", "Plain": "Plain", "": ""} {
		if actual := GetSimpleClassName(class); actual != expected {
			t.Errorf("GetSimpleClassName(%q) = %q, expected %q", class, actual, expected)
		}
	}
}
