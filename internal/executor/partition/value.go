package partition

import (
	"fmt"
	"time"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// A Value is an expression's value in a form that can be part of a message.
type Value struct {
	Kind                                  value.Kind
	Int                                   int64
	Float                                 float64
	Text                                  string // also the name of a time's zone
	Time                                  time.Time
	Items                                 []Value
	Names                                 []string
	Ranks                                 []int64
	IsTrue, IsUntyped, IsRecord, IsSparse bool
}

// EncodeValue returns an error for a value that is only meaningful within one process.
func EncodeValue(v value.Value) (Value, error) {
	encoded := Value{Kind: v.GetKind()}
	var items []value.Value
	switch encoded.Kind {
	case value.NilKind:
	case value.BoolKind:
		encoded.IsTrue = v.GetBool()
	case value.IntKind:
		encoded.Int = v.GetInt()
	case value.FloatKind:
		encoded.Float = v.GetFloat()
	case value.TextKind:
		encoded.Text, encoded.IsUntyped = v.GetText(), v.IsUntypedText()
	case value.TimeKind:
		encoded.Time, encoded.Text = v.GetTime(), v.GetTime().Location().String()
	case value.DurationKind:
		encoded.Int = int64(v.GetDuration())
	case value.ListKind:
		items, encoded.Ranks = v.GetItems(), v.GetRanks()
	case value.MapKind:
		mapping := v.GetMap()
		encoded.Names, encoded.IsRecord, encoded.IsSparse = mapping.GetNames(), mapping.GetShape().IsRecord, mapping.GetShape().IsSparse
		for i := range encoded.Names {
			items = append(items, mapping.GetValueAt(i))
		}
	default:
		return encoded, fmt.Errorf("cannot pass %s to the other partitions", v.FormatWithKind())
	}
	for _, item := range items {
		encodedItem, err := EncodeValue(item)
		if err != nil {
			return encoded, err
		}
		encoded.Items = append(encoded.Items, encodedItem)
	}
	return encoded, nil
}

// DecodeValue is the inverse of EncodeValue.
func DecodeValue(v Value) value.Value {
	switch v.Kind {
	case value.BoolKind:
		return value.NewBool(v.IsTrue)
	case value.IntKind:
		return value.NewInt(v.Int)
	case value.FloatKind:
		return value.NewFloat(v.Float)
	case value.TextKind:
		if v.IsUntyped {
			return value.NewUntypedText(v.Text)
		}
		return value.NewText(v.Text)
	case value.TimeKind:
		if zone, err := time.LoadLocation(v.Text); err == nil && v.Text != "" {
			return value.NewTime(v.Time.In(zone))
		}
		return value.NewTime(v.Time) // it has a fixed offset
	case value.DurationKind:
		return value.NewDuration(time.Duration(v.Int))
	case value.ListKind:
		return value.NewRankedList(value.ConvertToList(v.Items, DecodeValue).GetItems(), v.Ranks)
	case value.MapKind:
		shape := &value.Shape{Names: v.Names, IsRecord: v.IsRecord, IsSparse: v.IsSparse}
		return shape.NewMapping(value.ConvertToList(v.Items, DecodeValue).GetItems()...)
	default:
		return value.Nil
	}
}
