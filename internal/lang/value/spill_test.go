package value

import (
	"slices"
	"testing"
	"time"
)

func TestSerializerPreservesHiddenAttributes(t *testing.T) {
	values := []Value{
		ParseStored("42", time.UTC), ParseStored("true", time.UTC), ParseStored("1.50", time.UTC), ParseUnquoted("2.50"), NewUntypedText("9"),
		NewInt(42), NewTime(time.Unix(1, 2).In(time.FixedZone("", 3600))), NewTime(time.Unix(1, 2).In(time.FixedZone("", 7200))),
		NewRankedList([]Value{NewInt(1), Nil}, []int64{3, 3}), NewRange(5, 3), (&Shape{Names: []string{"a"}, IsSparse: true}).NewMapping(Nil),
	}
	var serializer Serializer
	decoded := serializer.DecodeValues(serializer.AppendValues(nil, values...))
	for i, expected := range values {
		actual := decoded[i]
		if actual.FormatWithKind() != expected.FormatWithKind() || actual.isStoredScalar() != expected.isStoredScalar() ||
			actual.IsUntypedText() != expected.IsUntypedText() || !slices.Equal(actual.GetRanks(), expected.GetRanks()) ||
			expected.kind == MapKind && !actual.GetMap().GetShape().IsSparse {
			t.Errorf("decoded %#v, expected %#v", actual, expected)
		}
	}
}
