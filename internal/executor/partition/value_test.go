package partition

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/lang/value"
)

func TestValuesSurviveAMessage(t *testing.T) {
	zone, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Skip(err)
	}
	items := []value.Value{
		value.Nil, value.NewBool(true), value.NewInt(-1), value.NewFloat(0.5), value.NewText("\xff"), value.NewUntypedText("1"), value.NewDuration(time.Hour),
		value.NewTime(time.Unix(1, 2).In(zone)), value.NewRankedList([]value.Value{value.Nil}, []int64{7}), value.NewRange(1, 3),
		(&value.Shape{Names: []string{"a"}, IsSparse: true}).NewMapping(value.NewLazy(func() value.Value { return value.NewInt(3) })),
	}
	encoded, encodeErr := EncodeValue(value.NewList(items))
	data, messageErr := encodeMessage(encoded)
	received, decodeErr := decodeMessage[Value](data)
	if err := errors.Join(encodeErr, messageErr, decodeErr); err != nil {
		t.Fatal(err)
	}
	actual := DecodeValue(received).GetItems()
	for i, expected := range items {
		if actual[i].FormatWithKind() != expected.FormatWithKind() || actual[i].IsUntypedText() != expected.IsUntypedText() || !slices.Equal(actual[i].GetRanks(), expected.GetRanks()) {
			t.Errorf("expected %s, actual %s", expected.FormatWithKind(), actual[i].FormatWithKind())
		}
	}
	if actual[7].GetTime().Location().String() != zone.String() || !actual[10].GetMap().GetShape().IsSparse {
		t.Errorf("the zone of %s or the shape of %s was lost", actual[7], actual[10])
	}
	if _, err := EncodeValue(value.NewOpaque(zone)); err == nil {
		t.Error("expected an error for an opaque value")
	}
}
