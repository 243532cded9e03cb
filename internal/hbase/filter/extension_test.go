package filter

import "testing"

func TestFindExtensionNamesWhatHBaseCannotParse(t *testing.T) {
	for text, expected := range map[string]string{
		"ColumnPaginationFilter(1, 2) AND TimestampsFilter(1) AND DependentColumnFilter('f', 'q')": "",
		"RowFilter(=, 'substring:a') OR ValueFilter(=, 'regexstringnocase:a')":                     "",
		"KeyOnlyFilter() AND SKIP ColumnPaginationFilter(1, 'q')":                                  "ColumnPaginationFilter with a qualifier",
		"TimestampsFilter(1, true)":                                "TimestampsFilter with canHint",
		"FirstKeyValueMatchingQualifiersFilter('q')":               "FirstKeyValueMatchingQualifiersFilter",
		"SingleColumnValueExcludeFilter('f', 'q', =, 'null:')":     "the comparator null",
		"DependentColumnFilter('f', 'q', true, <, 'bigdecimal:1')": "the comparator bigdecimal",
		"RowFilter(NO_OP, 'binary:')":                              "the operator NO_OP",
	} {
		tree, err := ParseFilter(text)
		if actual := FindExtension(tree); err != nil || actual != expected {
			t.Errorf("FindExtension(%s) = %q with error %v, expected %q", text, actual, err, expected)
		}
	}
}
