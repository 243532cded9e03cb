package filter

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var filterSamples = []string{
	"KeyOnlyFilter()", "KeyOnlyFilter(true)", "FirstKeyOnlyFilter()", "PrefixFilter('it''s')", "ColumnPrefixFilter('')",
	"MultipleColumnPrefixFilter('a', 'b')", "ColumnCountGetFilter(2)", "PageFilter(9223372036854775807)",
	"ColumnPaginationFilter(1, 2)", "InclusiveStopFilter('\xFF\x00')", "TimestampsFilter(1, 5)", "TimestampsFilter()",
	"RowFilter(<=, 'binary:a:b')", "FamilyFilter(!=, 'binaryprefix:f')", "QualifierFilter(=, 'regexstring:^a(b|c)$')",
	"ValueFilter(>, 'long:-42')", "ValueFilter(=, 'regexstringnocase:x')", "ColumnRangeFilter('a', true, '', false)",
	"SingleColumnValueFilter('f', 'q', =, 'substring:) AND (')", "SingleColumnValueExcludeFilter('f', '', <, 'binary:', true, false)",
	"DependentColumnFilter('f', 'q', false)", "DependentColumnFilter('f', 'q', true, >=, 'substring:x')",
	"ColumnValueFilter('f', 'q', =, 'binary:v')", "FuzzyRowFilter('a\x00', '\x00\x01')",
	"MultiRowRangeFilter('', true, 'b', false, 'c', false, '', false)",
	"FirstKeyValueMatchingQualifiersFilter('', 'a')", "ColumnPaginationFilter(1, '')", "TimestampsFilter(1, true)",
	"RowFilter(NO_OP, 'null:')", "RowFilter(<, 'binarycomponent:4:a:b')", "ValueFilter(=, 'bitand:\x01')", "ValueFilter(!=, 'bitor:')",
	"ValueFilter(=, 'bitxor:a')", "RowFilter(=, 'regexstringlatin1:^.{4}a')", "RowFilter(=, 'regexstringascii:')",
	"ValueFilter(>, 'bigdecimal:-1.50')", "ValueFilter(>, 'bigdecimal:15E2147483648')", "ValueFilter(>, 'bigdecimal:5E-3')",
	"(SKIP KeyOnlyFilter()) OR (PageFilter(1) AND (WHILE (SKIP PageFilter(2))))",
}

func TestStringRoundTripsEveryFilter(t *testing.T) {
	for _, text := range filterSamples {
		if tree, err := ParseFilter(text); err != nil || tree.String() != text {
			t.Errorf("ParseFilter(%q) = %v, %v; expected the same text", text, tree, err)
		}
	}
	for _, definition := range catalog {
		if !strings.Contains(strings.Join(filterSamples, " "), definition.name+"(") {
			t.Errorf("filterSamples has no %s", definition.name)
		}
	}
}

func TestParseFilterBuildsSameTreeAsHBase(t *testing.T) {
	a, b, c := &Page{1}, &Page{2}, &Page{3}
	newClosedRange := func(start, stop string) Range { return Range{[]byte(start), []byte(stop), true, true} }
	for _, test := range []struct {
		description, text string
		expected          Filter
	}{
		{"a chain is one list", "A AND B AND C", &And{[]Filter{a, b, c}}},
		{"parentheses create a nested list", "(A AND B) AND C", &And{[]Filter{&And{[]Filter{a, b}}, c}}},
		{"AND has higher precedence than OR", "A OR B AND C", &Or{[]Filter{a, &And{[]Filter{b, c}}}}},
		{"SKIP has higher precedence than AND", "SKIP A AND WHILE B", &And{[]Filter{&Skip{a}, &While{b}}}},
		{"redundant parentheses add no node", "((A))", a},
		{"line breaks are whitespace", "A\r\n\tOR\nB\n", &Or{[]Filter{a, b}}},
		{"commas are optional", "ColumnPaginationFilter (1 2,)", &ColumnPagination{Limit: 1, Offset: 2}},
		{"timestamps are a set", "TimestampsFilter(5, 1, 5)", &Timestamps{Timestamps: []int64{1, 5}}},
		{"a mask may be digits", "FuzzyRowFilter('a?', '01')", &FuzzyRow{[]FuzzyKey{{[]byte("a\x00"), []byte{0, 1}}}}},
		{
			"ranges are sorted and merged", "MultiRowRangeFilter('x', true, 'y', true, 'b', false, 'c', true, 'a', true, 'b', true)",
			&MultiRowRange{[]Range{newClosedRange("a", "c"), newClosedRange("x", "y")}},
		},
		{
			"an extended range inherits the inclusive stop of a contained range",
			"MultiRowRangeFilter('a', true, 'c', false, 'b', true, 'z', false, 'd', true, 'e', true)", &MultiRowRange{[]Range{newClosedRange("a", "z")}},
		},
	} {
		text := strings.NewReplacer("AND", "AND", "A", a.String(), "B", b.String(), "Column", "Column", "C", c.String()).Replace(test.text)
		if actual, err := ParseFilter(text); err != nil || !cmp.Equal(actual, test.expected) {
			t.Errorf("%s: actual %v, %v; expected %v", test.description, actual, err, test.expected)
		}
	}
}

func TestSyntaxErrorHasOffsetMessageAndHint(t *testing.T) {
	for _, test := range []struct{ validPrefix, invalidSuffix, message, hint string }{
		{"", "", "end of filter, expected a filter", ""},
		{"KeyOnlyFilter() AND ", "PrefixFiltr('a')", "unknown filter", "PrefixFilter"},
		{"KeyOnlyFilter() ", "and PageFilter(1)", "expected AND, OR or the end", "AND"},
		{"KeyOnlyFilter()", ")", `unexpected ")"`, ""},
		{"(KeyOnlyFilter()", "", "end of filter, expected AND, OR or )", ""},
		{"KeyOnlyFilter() OR ", "OR PageFilter(1)", `"OR", expected a filter`, ""},
		{"PrefixFilter(", "'it''s)", "unterminated string", ""},
		{"PrefixFilter(", "a)", "in single quotes", ""},
		{"", "PrefixFilter('a', 'b')", "expects ('prefix'), but the argument count is 2", ""},
		{"PageFilter(", "-1)", "from 0 to", ""},
		{"PageFilter(", "'1')", "must not be quoted", ""},
		{"ColumnCountGetFilter(", "2147483648)", "to 2147483647", ""},
		{"KeyOnlyFilter(", "yes)", "expected true or false", ""},
		{"RowFilter(", "==, 'binary:a')", "invalid operator", ""},
		{"RowFilter(=, ", "'a')", "has no comparator", ""},
		{"RowFilter(=, '", "binry:a')", "unknown comparator", "binary"},
		{"RowFilter(<, ", "'substring:a')", "only the operators = and !=", ""},
		{"RowFilter(=, ", "'regexstring:a(')", "unclosed group", ""},
		{"ValueFilter(=, ", "'long:1.5')", "64-bit integer", ""},
		{"ValueFilter(=, ", "'bigdecimal:1.2.3')", "not a decimal number", ""},
		{"ValueFilter(=, ", "'bigdecimal:.-5')", "not a decimal number", ""},
		{"ValueFilter(=, ", "'bigdecimal:1E-2147483648')", "not a decimal number", ""},
		{"ValueFilter(=, ", "'binarycomponent:ab')", "has no offset", ""},
		{"ValueFilter(=, ", "'null:x')", "expected 'null:'", ""},
		{"ValueFilter(<, ", "'bitand:x')", "only the operators = and !=", ""},
		{"MultipleColumnPrefixFilter('a', ", "'a')", "duplicate prefix", ""},
		{"FuzzyRowFilter('ab', ", "'0')", "same non-zero length", ""},
		{"FuzzyRowFilter('a', ", "'?')", `invalid mask byte \x3F`, ""},
		{"MultiRowRangeFilter(", "'b', true, 'a', true)", "is empty", ""},
		{"", strings.Repeat("SKIP ", MaxDepth+1) + "PageFilter(1)", "maximum nesting depth", ""},
		{strings.Repeat("(", 2*MaxDepth), strings.Repeat("(", 1<<20), "maximum nesting depth", ""},
	} {
		_, err := ParseFilter(test.validPrefix + test.invalidSuffix)
		actual, ok := errors.AsType[*SyntaxError](err)
		if !ok || actual.Offset != len(test.validPrefix) || !strings.Contains(actual.Message, test.message) || actual.Hint != test.hint {
			t.Errorf("%.60q returned %#v; expected offset %d, %q and the hint %q", test.validPrefix+test.invalidSuffix, err, len(test.validPrefix), test.message, test.hint)
		}
	}
}

func FuzzParseFilter(f *testing.F) {
	for _, text := range filterSamples {
		f.Add(text)
	}
	f.Add(strings.Repeat("SKIP ", MaxDepth) + "PageFilter(1)")
	f.Add(`ValueFilter(=, 'regexstring:(?ix)(?<n>[a-z&&[^\p{Lu}]]{2,}+)\k<n>\Q.\E\x{41}\b$')`)
	f.Fuzz(func(t *testing.T, text string) {
		tree, err := ParseFilter(text)
		if err != nil {
			if syntaxErr, ok := errors.AsType[*SyntaxError](err); !ok || syntaxErr.Offset < 0 || syntaxErr.Offset > len(text) {
				t.Fatalf("the error %#v has no offset within the text", err)
			}
			return
		}
		if reparsed, err := ParseFilter(tree.String()); err != nil || !cmp.Equal(tree, reparsed) {
			t.Fatalf("%q is reparsed as %v, %v; expected the same tree", tree, reparsed, err)
		}
	})
}
