package protocol

import (
	"errors"
	"strings"
	"testing"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/hbase/filter/javaregex"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
)

func decodeRowFilter(class string, comparator proto.Message) (filter.Filter, error) {
	envelope := &pb.Comparator{Name: &class, SerializedComparator: pb.MustMarshal(comparator)}
	return DecodeFilter(pb.MustMarshal(wrapFilter(&pb.RowFilter{CompareFilter: &pb.CompareFilter{CompareOp: new(pb.CompareType_EQUAL), Comparator: envelope}})))
}

const regexClass = javaFilterPackage + "RegexStringComparator"

// The flags have the values and the meanings that the documentation of java.util.regex.Pattern gives.
func TestDecodeFilterAppliesRegexFlags(t *testing.T) {
	for _, test := range []struct {
		flags                                  int32
		pattern, matchingText, nonMatchingText string
	}{
		{0, "a.b", "a-b", "a\nb"},
		{1, "a.b", "a\rb", "a\nb"},
		{2, "a.é", "A-é", "A-É"},
		{2 | 64, "é", "É", "e"},
		{4, "a b # c", "ab", "a b"},
		{8, "^b$", "a\nb\nc", "abc"},
		{2 | 4 | 16, `a .\E#(`, `A .\e#(`, `a x\E#(`},
		{32, "^$", "", "a"},
	} {
		tree, err := decodeRowFilter(regexClass, encodeRegex([]byte(test.pattern), test.flags, ""))
		if err != nil {
			t.Fatal(err)
		}
		comparison := tree.(*filter.Row).Comparison
		pattern, err := javaregex.CompilePattern(string(comparison.Operand), comparison.Comparator == filter.RegexNoCase)
		if err != nil {
			t.Fatal(err)
		}
		for text, expected := range map[string]bool{test.matchingText: true, test.nonMatchingText: false} {
			if actual, err := pattern.FindMatch([]byte(text)); actual != expected || err != nil {
				t.Errorf("%q with flags %d in %q returned %t, %v; expected %t", test.pattern, test.flags, text, actual, err, expected)
			}
		}
	}
}

func TestDecodeFilterNamesUnsupportedComparator(t *testing.T) {
	joniRegex := &pb.RegexStringComparator{Pattern: new("a"), PatternFlags: new(int32(0)), Charset: new("UTF-8"), Engine: new("JONI")}
	for feature, err := range map[string]error{
		"the comparator com.example.Mine": getError(decodeRowFilter("com.example.Mine", &pb.NullComparator{})),
		"engine JONI":                     getError(decodeRowFilter(regexClass, joniRegex)),
		"charset GBK":                     getError(decodeRowFilter(regexClass, encodeRegex(nil, 0, "GBK"))),
		"pattern_flags 512":               getError(decodeRowFilter(regexClass, encodeRegex(nil, 512, "UTF-8"))),
		`regular expression "("`:          getError(decodeRowFilter(regexClass, encodeRegex([]byte("("), 0, "UTF-8"))),
	} {
		if unsupported, ok := errors.AsType[*hbase.UnsupportedError](err); !ok || !strings.Contains(unsupported.Feature, feature) {
			t.Errorf("error %v, expected an UnsupportedError that names %s", err, feature)
		}
	}
}

func TestDecodeFilterAcceptsFuzzyMaskOfOlderClients(t *testing.T) {
	message := &hbase2pb.FuzzyRowFilter{FuzzyKeysData: []*pb.BytesBytesPair{{First: []byte("a\x00"), Second: []byte{0xFF, 2}}}}
	actual, err := DecodeFilter(pb.MustMarshal(wrapFilter(message)))
	assertDecoded[filter.Filter](t, &filter.FuzzyRow{Keys: []filter.FuzzyKey{{Key: []byte("a\x00"), Mask: []byte{0, 1}}}}, actual, err)
}

func TestScanResponseRoundTripsBatches(t *testing.T) {
	a, b := newRow("a"), newRow("b")
	expected := ScanResponse{Cells: append(append(append(a, a...), a...), b...), Splits: []int{len(a), 3 * len(a)}, Filtered: 7, LastResult: b}
	actual, err := DecodeScanResponse(EncodeScanResponse(expected))
	assertDecoded(t, expected, actual, err)
}
