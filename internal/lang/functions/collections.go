package functions

import (
	"math"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
)

// defineCollectionFunctions replaces the functions of expr that count characters instead of bytes, lose the key order
// of a mapping, or copy a dataset to read one record.
func defineCollectionFunctions() functionTable {
	getItemType := (*expression.Type).GetItemType
	return functionTable{
		"len":   newUnaryFunction(nil, getLength),
		"type":  newUnaryFunction(nil, getTypeName),
		"first": {Params: params{requireList}, InferType: getItemType, Run: func(c call) value.Value { return getElement(c, c.Args[0], value.NewInt(0)) }},
		"last":  {Params: params{requireList}, InferType: getItemType, Run: func(c call) value.Value { return getElement(c, c.Args[0], value.NewInt(-1)) }},
		"get":   {Params: params{nil, nil}, Run: func(c call) value.Value { return getElement(c, c.Args[0], c.Args[1]) }},
		"take": {Params: params{requireList, newIntRangeParam("the count", 0, math.MaxInt64)}, InferType: getSameType, Run: func(c call) value.Value {
			count := int(min(c.Args[1].GetInt(), int64(c.Args[0].GetLength())))
			c.ChargeSteps(count)
			return c.Args[0].SliceItems(0, count)
		}},
		"keys": newUnaryFunction(requireMapping, func(c call, v value.Value) value.Value {
			chargeItems(c, len(v.GetMap().GetNames()))
			return value.ConvertToList(v.GetMap().GetNames(), value.NewText)
		}),
		"values": newUnaryFunction(requireMapping, func(c call, v value.Value) value.Value {
			chargeItems(c, len(v.GetMap().GetNames()))
			return value.NewList(v.GetMap().GetValues())
		}),
		"toPairs":   newUnaryFunction(requireMapping, convertToPairs),
		"fromPairs": newUnaryFunction(requireList, convertFromPairs),
		"merge":     {Params: params{requireMapping}, Variadic: true, Run: mergeMappings},
	}
}

func getSameType(t *expression.Type) *expression.Type { return t }

func getLength(c call, v value.Value) value.Value {
	switch v.GetKind() {
	case value.ListKind:
		return value.NewInt(v.GetLength())
	case value.MapKind:
		return value.NewInt(len(v.GetMap().GetNames()))
	}
	return value.NewInt(len(c.MustValue(ConvertText(v, nil)).GetText()))
}

func getTypeName(_ call, v value.Value) value.Value {
	return value.NewText([...]string{"nil", "bool", "int", "float", "string", "time.Time", "time.Duration", "array", "map", "unknown"}[v.GetKind()])
}

// getElement returns the item or member of collection at key, or nil if it does not exist.
func getElement(c call, collection, key value.Value) value.Value {
	switch collection.GetKind() {
	case value.NilKind:
		return collection
	case value.MapKind:
		member, _ := collection.GetMap().LookupValue(c.MustValue(ConvertText(key, nil)).GetText())
		return member
	}
	items, index := c.MustValue(requireList(collection, nil)), c.MustValue(convertInt(key, nil)).GetInt()
	if index < 0 {
		index += int64(items.GetLength())
	}
	if index < 0 || index >= int64(items.GetLength()) {
		return value.Nil
	}
	return items.GetItem(int(index))
}

func convertToPairs(c call, v value.Value) value.Value {
	chargeItems(c, 3*len(v.GetMap().GetNames()))
	pairs := v.GetMap().GetValues()
	for i, name := range v.GetMap().GetNames() {
		pairs[i] = value.NewList([]value.Value{value.NewText(name), pairs[i]})
	}
	return value.NewList(pairs)
}

func convertFromPairs(c call, pairs value.Value) value.Value {
	var builder value.MapBuilder
	chargeItems(c, pairs.GetLength()*expression.ItemsPerEntry)
	for i := range pairs.GetLength() {
		pair := pairs.GetItem(i)
		if pair.GetKind() != value.ListKind || pair.GetLength() != 2 {
			c.CheckError(pair.NewTypeError("a pair of key and value"))
		}
		builder.SetValue(c.MustValue(ConvertText(pair.GetItem(0), nil)).GetText(), pair.GetItem(1))
	}
	return builder.BuildValue()
}

func mergeMappings(c call) value.Value {
	var builder value.MapBuilder
	for _, argument := range c.Args {
		chargeItems(c, len(argument.GetMap().GetNames())*expression.ItemsPerEntry)
		for i, name := range argument.GetMap().GetNames() {
			builder.SetValue(name, argument.GetMap().GetValueAt(i))
		}
	}
	return builder.BuildValue()
}
