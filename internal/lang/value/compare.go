package value

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Equal implements ==. Operands of incomparable kinds are an error, not false, unless one of them is nil.
func Equal(a, b Value) (bool, error) {
	switch {
	case a.kind == TextKind && b.kind == TextKind:
		return a.GetText() == b.GetText(), nil
	case a.kind == NilKind || b.kind == NilKind:
		return a.kind == b.kind, nil
	case isTextAndStoredScalar(a, b):
		return a.RestoreText().GetText() == b.RestoreText().GetText(), nil
	case a.isDecimalLiteral() && b.kind == TextKind:
		return isLiteralEqualToText(a, b)
	case a.kind == TextKind && b.isDecimalLiteral():
		return isLiteralEqualToText(b, a)
	case a.kind == ListKind && b.kind == ListKind:
		return areItemsEqual(a.GetLength(), b.GetLength(), func(i int) (Value, Value, bool) { return a.GetItem(i), b.GetItem(i), true })
	case a.kind == MapKind && b.kind == MapKind:
		left, right := a.GetMap(), b.GetMap()
		return areItemsEqual(len(left.values), len(right.values), func(i int) (Value, Value, bool) {
			other, found := right.LookupValue(left.GetNames()[i])
			return left.GetValueAt(i), other, found
		})
	}
	order, err := Compare(a, b)
	return order == 0 && !a.IsNaN(), err
}

func areItemsEqual(lengthA, lengthB int, getPair func(int) (a, b Value, found bool)) (bool, error) {
	if lengthA != lengthB {
		return false, nil
	}
	for i := range lengthA {
		a, b, found := getPair(i)
		if equal, err := Equal(a, b); !found || !equal || err != nil {
			return false, err
		}
	}
	return true, nil
}

// IsNaN reports whether v is the float NaN.
func (v Value) IsNaN() bool { return v.kind == FloatKind && math.IsNaN(v.GetFloat()) }

// Compare returns -1, 0 or 1. Text that is compared with a time or a duration is converted to that kind.
func Compare(a, b Value) (int, error) {
	if a.kind != b.kind {
		return compareDifferentKinds(a, b)
	}
	switch a.kind {
	case TextKind:
		order := strings.Compare(a.GetText(), b.GetText())
		if order != 0 && a.aux|b.aux == untypedFlag {
			return order, checkTextOrder(a, b, order)
		}
		return order, nil
	case IntKind, BoolKind, DurationKind, TimeKind:
		if a.number != b.number {
			return cmp.Compare(a.number, b.number), nil
		}
		return cmp.Compare(a.aux, b.aux), nil
	case FloatKind:
		return cmp.Compare(a.GetFloat(), b.GetFloat()), nil
	case ListKind:
		for i := range min(a.GetLength(), b.GetLength()) {
			if order, err := Compare(a.GetItem(i), b.GetItem(i)); order != 0 || err != nil {
				return order, err
			}
		}
		return cmp.Compare(a.GetLength(), b.GetLength()), nil
	}
	return 0, newComparisonError(a, b)
}

func compareDifferentKinds(a, b Value) (int, error) {
	switch {
	case a.kind == IntKind && b.kind == FloatKind:
		return compareIntWithFloat(a.number, b.GetFloat()), nil
	case a.kind == FloatKind && b.kind == IntKind:
		return -compareIntWithFloat(b.number, a.GetFloat()), nil
	case a.kind == TextKind && (b.kind == TimeKind || b.kind == DurationKind):
		order, err := compareDifferentKinds(b, a)
		return -order, err
	case b.kind == TextKind && (a.kind == TimeKind || a.kind == DurationKind):
		converted, err := b.CoerceLike(a)
		if err != nil {
			return 0, err
		}
		return Compare(a, converted)
	}
	return 0, newComparisonError(a, b)
}

// CoerceLike converts text to the kind of reference if that is a time or a duration. Otherwise it returns v.
func (v Value) CoerceLike(reference Value) (Value, error) {
	switch {
	case v.kind == TextKind && reference.kind == TimeKind:
		t, err := v.ToTime(reference.GetTime().Location())
		return NewTime(t), err
	case v.kind == TextKind && reference.kind == DurationKind:
		d, err := v.ToDuration()
		return NewDuration(d), err
	}
	return v, nil
}

// compareIntWithFloat compares n and f without the precision loss of converting n to float64.
func compareIntWithFloat(n int64, f float64) int {
	if order := cmp.Compare(float64(n), f); order != 0 {
		return order
	}
	if f >= math.MaxInt64 {
		return -1
	}
	return cmp.Compare(n, int64(f))
}

func newComparisonError(a, b Value) error {
	hint := ""
	if a.IsNumber() && b.kind == TextKind || b.IsNumber() && a.kind == TextKind {
		hint = ": convert one with string() or int()"
		if a.IsUntypedText() || b.IsUntypedText() {
			hint += ", or declare the column under the file's types"
		}
	} else if a.kind == NilKind || b.kind == NilKind {
		hint = ": a missing field is nil, and so is the mean, median, min or max of an empty list; correct the input, or give a default with ??"
	}
	return fmt.Errorf("cannot compare %s with %s%s", a.FormatWithKind(), b.FormatWithKind(), hint)
}

// CompareNilFirst is Compare with nil ordered before every other value.
func CompareNilFirst(a, b Value) (int, error) {
	if a.kind == NilKind || b.kind == NilKind {
		return cmp.Compare(a.kind, b.kind), nil
	}
	return Compare(a, b)
}

// CompareSortKeys is CompareNilFirst without the check of untyped text. A sort that uses it must afterwards pass
// each adjacent pair to CompareNilFirst, which finds the same errors in n checks instead of n log n.
func CompareSortKeys(a, b Value) (int, error) {
	if a.kind == TextKind && b.kind == TextKind {
		return strings.Compare(a.GetText(), b.GetText()), nil
	}
	return CompareNilFirst(a, b)
}

// SortStable sorts items stably, and returns the first error from compare.
func SortStable[T any](items []T, compare func(a, b T) (int, error)) (firstErr error) {
	// An unstable sort that breaks ties by index is several times faster than slices.SortStableFunc.
	type indexedItem struct {
		item  T
		index int
	}
	indexed := make([]indexedItem, len(items))
	for i, item := range items {
		indexed[i] = indexedItem{item, i}
	}
	slices.SortFunc(indexed, func(a, b indexedItem) int {
		order, err := compare(a.item, b.item)
		if err != nil && firstErr == nil {
			firstErr = err
		}
		if order != 0 {
			return order
		}
		return a.index - b.index
	})
	for i := range indexed {
		items[i] = indexed[i].item
	}
	return firstErr
}

// SelectExtreme returns the minimum of best and other if sign is -1, and the maximum if sign is 1. Nil is ignored.
// Numeric text is compared as a number, so that the maximum of "9" and "10" is "10".
func SelectExtreme(sign int, best, other Value) (Value, error) {
	if best.IsNil() {
		return other, nil
	} else if other.IsNil() {
		return best, nil
	}
	a, b := other, best
	if a.kind == TextKind || b.kind == TextKind {
		if x, err := a.ToNumber(); err == nil {
			if y, err := b.ToNumber(); err == nil {
				a, b = x, y
			}
		}
	}
	order, err := Compare(a, b)
	if order == sign {
		return other, err
	}
	return best, err
}
