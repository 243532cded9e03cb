package functions

import (
	"slices"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
)

// defineListFunctions replaces expr's list transformations, so that the limits are checked before allocation.
func defineListFunctions() functionTable {
	return functionTable{
		"uniq":    {Params: params{requireList}, InferType: getSameType, Run: removeDuplicates},
		"sort":    {Params: params{requireList, ConvertText}, Optional: 1, Run: sortList},
		"concat":  {Params: params{requireList}, Variadic: true, Run: func(c call) value.Value { return value.NewList(concatLists(c)) }},
		"flatten": {Params: params{requireList}, Run: func(c call) value.Value { return value.NewList(flattenArguments(c)) }},
		"reverse": {Params: params{requireList}, InferType: getSameType, Run: reverseList},
	}
}

func reverseList(c call) value.Value {
	items, ranks := concatLists(c), slices.Clone(c.Args[0].GetRanks())
	slices.Reverse(items)
	slices.Reverse(ranks)
	for i, rank := range slices.Backward(ranks) {
		ranks[i] = ranks[0] - rank
	}
	return value.NewRankedList(items, ranks)
}

func removeDuplicates(c call) value.Value {
	c.ChargeTraversal(c.Args[0])
	seen := map[string]bool{}
	var identity []byte
	var subset value.SubsetBuilder
	for i := range c.Args[0].GetLength() {
		identity = c.Args[0].GetItem(i).AppendIdentity(identity[:0])
		if !seen[string(identity)] {
			c.ChargeMemory(len(identity) + expression.ItemsPerEntry*expression.ItemSize)
			seen[string(identity)] = true
			subset.AddItem(c.Args[0], i)
		}
	}
	return subset.BuildList()
}

func sortList(c call) value.Value {
	c.ChargeMemory(c.Args[0].GetLength() * (expression.ItemSize + expression.SortSize))
	c.ChargeTraversal(c.Args[0])
	return c.MustValue(expression.SortBy(c.Args[0], c.Args[0].GetItems(), c.Args[1:]))
}

func concatLists(c call) []value.Value {
	count := 0
	for _, items := range c.Args {
		count += items.GetLength()
	}
	chargeItems(c, count)
	all := make([]value.Value, 0, count)
	for _, items := range c.Args {
		for i := range items.GetLength() {
			all = append(all, items.GetItem(i))
		}
	}
	return all
}

// visitArgumentLeaves calls visit for each argument, recursing into lists.
func visitArgumentLeaves(c call, visit func(value.Value)) {
	for _, argument := range c.Args {
		visitLeaves(c, argument, visit)
	}
}

func visitLeaves(c call, v value.Value, visit func(value.Value)) {
	if v.GetKind() != value.ListKind {
		visit(v)
		return
	}
	c.ChargeSteps(v.GetLength())
	for i := range v.GetLength() {
		visitLeaves(c, v.GetItem(i), visit)
	}
}

// flattenArguments returns the values that visitArgumentLeaves visits.
func flattenArguments(c call) []value.Value {
	count := 0
	visitArgumentLeaves(c, func(value.Value) {
		chargeItems(c, 1)
		count++
	})
	all := make([]value.Value, 0, count)
	visitArgumentLeaves(c, func(leaf value.Value) { all = append(all, leaf) })
	return all
}
