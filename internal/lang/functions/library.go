// Package functions implements the built-in functions of the expression language.
package functions

import (
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
)

type (
	function      = expression.Function
	call          = expression.Call
	params        = []expression.Param
	functionTable = map[string]*function
)

var getLibrary = sync.OnceValue(func() functionTable {
	all := defineExprBuiltins()
	for _, table := range []functionTable{
		defineEncodingFunctions(), defineCodecFunctions(), defineByteFunctions(), defineTextFunctions(), definePatternFunctions(), defineHashFunctions(),
		defineNumberFunctions(), defineTimeFunctions(), defineRandomFunctions(), defineCollectionFunctions(), defineListFunctions(),
	} {
		maps.Copy(all, table)
	}
	return all
})

// ListNames lists the functions in sorted order, except those of expression.ListLoopNames.
func ListNames() []string {
	names := slices.AppendSeq(slices.Clone(schemaFunctionNames), maps.Keys(getLibrary()))
	slices.Sort(names)
	return names
}

func newUnaryFunction(param expression.Param, run func(call, value.Value) value.Value) *function {
	return &function{Params: params{param}, Run: func(c call) value.Value { return run(c, c.Args[0]) }}
}

// chargeItems charges the memory for a list of itemCount items. It is called before the allocation.
func chargeItems(c call, itemCount int) { c.ChargeMemory(itemCount * expression.ItemSize) }

// ConvertText is the Param for text. It converts other scalars to their stored form.
func ConvertText(v value.Value, _ *time.Location) (value.Value, error) {
	if v.GetKind() == value.TextKind {
		return v, nil
	}
	converted, err := v.ToText()
	return value.NewText(converted), err
}

func convertInt(v value.Value, _ *time.Location) (value.Value, error) {
	n, err := v.ToInt()
	return value.NewInt(n), err
}

func convertFloat(v value.Value, _ *time.Location) (value.Value, error) {
	f, err := v.ToFloat()
	return value.NewFloat(f), err
}

func convertFiniteFloat(v value.Value, _ *time.Location) (value.Value, error) {
	f, err := v.ToFloat()
	if math.IsNaN(f) || math.IsInf(f, 0) {
		err = v.NewTypeError("a finite number")
	}
	return value.NewFloat(f), err
}

func convertNumber(v value.Value, _ *time.Location) (value.Value, error) { return v.ToNumber() }

func convertBool(v value.Value, _ *time.Location) (value.Value, error) {
	b, err := v.ToBool()
	return value.NewBool(b), err
}

func convertTime(v value.Value, zone *time.Location) (value.Value, error) {
	if v.GetKind() == value.TimeKind {
		return v, nil
	}
	t, err := v.ToTime(zone)
	return value.NewTime(t), err
}

func convertDuration(v value.Value, _ *time.Location) (value.Value, error) {
	f, err := v.ToDuration()
	return value.NewDuration(f), err
}

func newKindParam(kind value.Kind) expression.Param {
	return func(v value.Value, _ *time.Location) (value.Value, error) {
		if v.GetKind() != kind {
			return v, v.NewTypeError(kind.String())
		}
		return v, nil
	}
}

var requireList, requireMapping = newKindParam(value.ListKind), newKindParam(value.MapKind)

func newIntRangeParam(name string, low, high int64) expression.Param {
	convert := expression.NewIntRangeConverter(name, low, high)
	return func(v value.Value, _ *time.Location) (value.Value, error) {
		n, err := convert(v)
		return value.NewInt(n), err
	}
}

var convertLength = newIntRangeParam("the length", 0, value.MaxTextLength)
