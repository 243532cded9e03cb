package hbase

import (
	"testing"

	"github.com/hbrun/hbrun/internal/hbase/filter"
)

func TestHasChangeFollowsReleaseLines(t *testing.T) {
	for text, expected := range map[string]bool{
		"1.7.2": false, "2.4.18": false, "2.4.17.7.1.9.0-387": false, "2.5.15": false, "2.5.16-hadoop3": true,
		"2.6.0": false, "2.6.5": false, "2.6.6": true, "2.6.10": true, "2.7.0-SNAPSHOT": true, "3.0.0-beta-2": true, "4.0.0": true,
	} {
		version, err := ParseVersion(text)
		if actual := version.HasChange(ColumnSkipHints); actual != expected || err != nil {
			t.Errorf("%s: actual %v, %v; expected %v", text, actual, err, expected)
		}
	}
	if version, err := ParseVersion("Unknown"); err == nil {
		t.Errorf("actual %v, expected an error", version)
	}
}

func TestFindSkipHintLoop(t *testing.T) {
	for text, expected := range map[string]string{
		"PrefixFilter('a') AND ColumnPrefixFilter('b')":                     "ColumnPrefixFilter",
		"KeyOnlyFilter() OR (SKIP ColumnRangeFilter('a', true, 'b', true))": "ColumnRangeFilter",
		"WHILE MultipleColumnPrefixFilter('a', 'b')":                        "MultipleColumnPrefixFilter",
		"PrefixFilter('a') AND QualifierFilter(=, 'binaryprefix:b')":        "",
	} {
		parsed, err := filter.ParseFilter(text)
		scan := Scan{Query: Query{Filter: parsed}}
		if actual := FindSkipHintLoop(&scan); actual != "" || err != nil {
			t.Errorf("%s, forward: actual %q, %v; expected no filter", text, actual, err)
		}
		scan.Reversed = true
		if actual := FindSkipHintLoop(&scan); actual != expected {
			t.Errorf("%s, reversed: actual %q, expected %q", text, actual, expected)
		}
	}
	if actual := FindSkipHintLoop(&Scan{Reversed: true}); actual != "" {
		t.Errorf("without a filter: actual %q", actual)
	}
}
