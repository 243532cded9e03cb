package regression

import "slices"

// A pair is an item in both runs. If problem is set, one side is nil, and problem says why.
type pair[T any] struct {
	old, latest *T
	problem     string
}

// pairItems matches items by name. Items that share a name are matched by isSame if it is not nil and
// finds one, and else in order, provided that both runs have the same number of them.
func pairItems[T any](oldItems, newItems []*T, getName func(*T) string, isSame func(old, latest *T) bool) (pairs []pair[T]) {
	groupByName := func(items []*T) map[string][]*T {
		groups := map[string][]*T{}
		for _, item := range items {
			groups[getName(item)] = append(groups[getName(item)], item)
		}
		return groups
	}
	oldGroups, newGroups, occurrences := groupByName(oldItems), groupByName(newItems), map[string]int{}
	for _, item := range newItems {
		name, index := getName(item), -1
		candidates := oldGroups[name]
		if isSame != nil {
			index = slices.IndexFunc(candidates, func(old *T) bool { return isSame(old, item) })
		}
		if index < 0 && len(candidates) == len(newGroups[name]) {
			index = occurrences[name]
		}
		occurrences[name]++
		switch {
		case index >= 0:
			pairs = append(pairs, pair[T]{old: candidates[index], latest: item})
		case len(candidates) == 0:
			pairs = append(pairs, pair[T]{latest: item, problem: "it is not in the baseline"})
		case occurrences[name] == 1:
			pairs = append(pairs, pair[T]{latest: item, problem: "its name occurs a different number of times in the two runs; make the names unique"})
		}
	}
	for _, item := range oldItems {
		if name := getName(item); newGroups[name] == nil && oldGroups[name][0] == item {
			pairs = append(pairs, pair[T]{old: item, problem: "it is not in the new run"})
		}
	}
	return pairs
}
