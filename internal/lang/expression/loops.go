package expression

import (
	"errors"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// A loop is one invocation of a function that takes a predicate, such as filter.
type loop struct {
	env            *Env
	location       site
	list           value.Value
	predicate      evaluator     // nil if omitted
	extraArguments []value.Value // the argument after the predicate, if any
	localsStart    int           // index of # in env.locals, followed by #index and #acc
	// If isNarrowed, the predicate is false for the items that are not among candidates.
	candidates []int32
	isNarrowed bool
}

// Offsets of a predicate's local variables.
const (
	itemLocal = iota
	indexLocal
	accumulatorLocal
)

var loops = map[string]func(loop) value.Value{
	"all":           func(l loop) value.Value { return value.NewBool(l.findIndex(false, 1) < 0) },
	"any":           func(l loop) value.Value { return value.NewBool(l.findIndex(true, 1) >= 0) },
	"none":          func(l loop) value.Value { return value.NewBool(l.findIndex(true, 1) < 0) },
	"one":           func(l loop) value.Value { return value.NewBool(l.countMatches() == 1) },
	"count":         func(l loop) value.Value { return value.NewInt(l.countMatches()) },
	"find":          func(l loop) value.Value { return l.getItemOrNil(l.findIndex(true, 1)) },
	"findLast":      func(l loop) value.Value { return l.getItemOrNil(l.findIndex(true, -1)) },
	"findIndex":     func(l loop) value.Value { return newIndexOrNil(l.findIndex(true, 1)) },
	"findLastIndex": func(l loop) value.Value { return newIndexOrNil(l.findIndex(true, -1)) },
	"map":           func(l loop) value.Value { return value.NewRankedList(l.mapItems(), l.list.GetRanks()) },
	"filter":        loop.filterItems,
	"sum":           loop.sumItems,
	"groupBy":       loop.groupItems,
	"sortBy":        loop.sortItems,
	"reduce":        loop.reduceItems,
}

// searchLoopNames are the loops that ignore the items for which their predicate is false.
var searchLoopNames = []string{"any", "none", "one", "count", "find", "findLast", "findIndex", "findLastIndex", "filter"}

func (c *compiler) compileLoop(n *ast.BuiltinNode) node {
	location, run := c.getSite(n), loops[n.Name]
	isSearch := slices.Contains(searchLoopNames, n.Name) && len(n.Arguments) > 1
	var list node
	if isSearch {
		list = c.compileSearchedList(n.Arguments[0], func(ast.Node) node { return c.compileLoopInput(n) })
	} else {
		list = c.compileLoopInput(n)
	}
	list = c.trackLoopInput(n, list)
	var predicate node
	var condition *term
	if isSearch {
		condition = c.captureTerms(n.Arguments[1].(*ast.PredicateNode).Node)
	}
	if len(n.Arguments) > 1 {
		var accumulator Variable // unnamed, so that it does not shadow the #acc of an enclosing reduce
		if n.Name == "reduce" {
			accumulator.Name = "#acc"
		}
		predicate = c.compileWithLocals(n.Arguments[1].(*ast.PredicateNode).Node,
			Variable{Name: "#", Type: list.Type.GetItemType()}, Variable{Name: "#index"}, accumulator)
	}
	narrowLoop := c.newLoopNarrower(condition)
	extraArguments := c.compileNodes(n.Arguments[min(2, len(n.Arguments)):])
	compiled := node{eval: func(env *Env) value.Value {
		l := loop{env: env, location: location, list: list.eval(env), predicate: predicate.eval, extraArguments: evalNodes(env, extraArguments), localsStart: len(env.locals)}
		if l.list.GetKind() != value.ListKind {
			location.abortEvaluation(l.list.NewTypeError("a list for " + n.Name))
		}
		env.locals = append(env.locals, value.Nil, value.Nil, value.Nil)
		if narrowLoop != nil && l.list.GetLength() >= minIndexedLength {
			l.candidates, l.isNarrowed = narrowLoop(env, l.list)
		}
		v := run(l)
		env.locals = env.locals[:l.localsStart]
		return location.mustValue(v, v.CheckLimits())
	}}
	switch n.Name {
	case "filter", "sortBy":
		compiled.Type = list.Type
	case "find", "findLast":
		compiled.Type = list.Type.GetItemType()
	case "map":
		compiled.Type = &Type{Item: predicate.Type}
	}
	return compiled
}

// newLoopNarrower returns a function that selects the candidates of a list, or nil if condition cannot use an index.
func (c *compiler) newLoopNarrower(condition *term) func(*Env, value.Value) ([]int32, bool) {
	if condition == nil {
		return nil
	}
	firstSlot := len(c.locals)
	predicate := c.newLoopPredicate(condition, firstSlot)
	if predicate == nil {
		return nil
	}
	var cache ListCache
	return func(env *Env, list value.Value) ([]int32, bool) {
		indexed := cache.LookupList(list)
		if indexed == nil {
			return nil, false
		}
		candidates, found := predicate.FindCandidates(env, indexed, func(keyEnv *Env, position int) error {
			keyEnv.locals = slices.Grow(keyEnv.locals, firstSlot)[:firstSlot]
			keyEnv.locals = append(keyEnv.locals, list.GetItem(position), value.NewInt(position), value.Nil)
			return nil
		})
		return candidates.Positions, found
	}
}

func (l loop) countCandidates() int {
	if l.isNarrowed {
		return len(l.candidates)
	}
	return l.list.GetLength()
}

// getCandidate returns the index in l.list of the n-th candidate.
func (l loop) getCandidate(n int) int {
	if l.isNarrowed {
		return int(l.candidates[n])
	}
	return n
}

func (c *compiler) compilePointer(n *ast.PointerNode) node {
	local, ok := c.lookupLocal("#" + n.Name)
	if !ok {
		return c.rejectNode(n, "unknown name #%s: a predicate can use # and #index, and in reduce also #acc", n.Name)
	}
	return local
}

func (l loop) evalPredicate(i int) value.Value {
	l.env.chargeSteps(l.location, 1)
	if l.predicate == nil {
		return l.list.GetItem(i)
	}
	l.env.locals[l.localsStart+itemLocal], l.env.locals[l.localsStart+indexLocal] = l.list.GetItem(i), value.NewInt(i)
	chargedBytes := l.env.chargedBytes
	v := l.predicate(l.env)
	if v.GetKind() < value.TextKind {
		l.env.chargedBytes = chargedBytes // a number or a boolean retains no temporary memory
	}
	return v
}

func (l loop) testPredicate(i int) bool {
	v := l.evalPredicate(i)
	if v.GetKind() != value.BoolKind {
		l.location.abortEvaluation(v.NewTypeError("true or false from the predicate"))
	}
	return v.GetBool()
}

// findIndex returns the first index in direction (1 or -1) for which the predicate returns expected, or -1.
func (l loop) findIndex(expected bool, direction int) int {
	for n := range l.countCandidates() {
		if direction < 0 {
			n = l.countCandidates() - 1 - n
		}
		if i := l.getCandidate(n); l.testPredicate(i) == expected {
			return i
		}
	}
	return -1
}

func (l loop) getItemOrNil(i int) value.Value {
	if i < 0 {
		return value.Nil
	}
	return l.list.GetItem(i)
}

func newIndexOrNil(i int) value.Value {
	if i < 0 {
		return value.Nil
	}
	return value.NewInt(i)
}

func (l loop) countMatches() (n int) {
	for candidate := range l.countCandidates() {
		if l.testPredicate(l.getCandidate(candidate)) {
			n++
		}
	}
	return n
}

func (l loop) mapItems() []value.Value {
	l.env.chargeMemory(l.location, l.list.GetLength()*ItemSize)
	items := make([]value.Value, l.list.GetLength())
	for i := range items {
		items[i] = l.evalPredicate(i)
	}
	return items
}

func (l loop) filterItems() value.Value {
	var subset value.SubsetBuilder
	for n := range l.countCandidates() {
		if i := l.getCandidate(n); l.testPredicate(i) {
			l.env.chargeMemory(l.location, ItemSize)
			subset.AddItem(l.list, i)
		}
	}
	return subset.BuildList()
}

func (l loop) sumItems() (sum value.Value) {
	if l.list.GetLength() == 0 {
		return value.NewInt(0)
	}
	for i := range l.list.GetLength() {
		sum = l.location.mustValue(value.Accumulate(sum, l.evalPredicate(i)))
	}
	return sum
}

func (l loop) groupItems() value.Value {
	l.env.chargeMemory(l.location, l.list.GetLength()*ItemsPerEntry*ItemSize)
	var names []string
	groups := map[string]*value.SubsetBuilder{}
	for i, key := range l.mapItems() {
		name, err := key.ToText()
		if err != nil {
			l.location.abortEvaluation(err)
		}
		if groups[name] == nil {
			names, groups[name] = append(names, name), new(value.SubsetBuilder)
		}
		groups[name].AddItem(l.list, i)
	}
	lists := value.ConvertToList(names, func(name string) value.Value { return groups[name].BuildList() })
	return (&value.Shape{Names: names, IsSparse: true}).NewMapping(lists.GetItems()...)
}

func (l loop) sortItems() value.Value {
	l.env.chargeMemory(l.location, l.list.GetLength()*SortSize)
	keys := l.mapItems()
	l.env.chargeTraversal(l.location, value.NewList(keys))
	sorted, err := SortBy(l.list, keys, l.extraArguments)
	return l.location.mustValue(sorted, err)
}

// SortSize is the number of bytes that SortBy allocates for each item.
const SortSize = 2 * ItemSize

// SortBy sorts list stably by keys, which has one key for each item. direction is empty, or contains "asc" or "desc".
func SortBy(list value.Value, keys, direction []value.Value) (value.Value, error) {
	sign := 1
	if len(direction) > 0 {
		switch word, _ := direction[0].ToText(); word {
		case "asc":
		case "desc":
			sign = -1
		default:
			return value.Nil, direction[0].NewTypeError(`"asc" or "desc"`)
		}
	}
	indexes := make([]int, len(keys))
	for i := range indexes {
		indexes[i] = i
	}
	err := value.SortStable(indexes, func(a, b int) (int, error) {
		order, err := value.CompareSortKeys(keys[a], keys[b])
		return sign * order, err
	})
	if err != nil {
		return value.Nil, err
	}
	items, ranks := make([]value.Value, len(indexes), len(indexes)+1), make([]int64, len(indexes))
	for i, index := range indexes {
		items[i] = list.GetItem(index)
		if i == 0 {
			continue
		}
		ranks[i] = ranks[i-1]
		if order, err := value.CompareNilFirst(keys[indexes[i-1]], keys[index]); err != nil {
			return value.Nil, err
		} else if order != 0 {
			ranks[i]++
		}
	}
	return value.NewRankedList(items, ranks), nil
}

func (l loop) reduceItems() (accumulated value.Value) {
	first := 0
	switch {
	case len(l.extraArguments) > 0:
		accumulated = l.extraArguments[0]
	case l.list.GetLength() == 0:
		l.location.abortEvaluation(errors.New("reduce of an empty list requires an initial value"))
	default:
		accumulated, first = l.list.GetItem(0), 1
	}
	for i := first; i < l.list.GetLength(); i++ {
		l.env.locals[l.localsStart+accumulatorLocal] = accumulated
		accumulated = l.evalPredicate(i)
	}
	return accumulated
}
