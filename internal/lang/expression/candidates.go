package expression

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// This file narrows the items that a condition is evaluated for. An item is excluded only if the condition would be
// false for it without an error. If a comparison could convert or fail in a way that an index does not model, it
// excludes nothing.

// An IndexedList has the indexes of one list. It is safe for concurrent use.
type IndexedList struct {
	Length  int
	indexes sync.Map // key name to *lazyIndex
}

type lazyIndex struct {
	fileEpoch int64
	mutex     sync.Mutex
	isBuilt   atomic.Bool
	index     *keyIndex // nil if the key fails for an item
}

// A ListCache has the indexes of the lists that one loop iterates repeatedly. Its zero value is empty.
type ListCache struct{ lists reuseCache[*IndexedList] }

// LookupList returns nil until list has recurred often enough to justify an index.
func (c *ListCache) LookupList(list value.Value) *IndexedList {
	if list.GetLength() < minIndexedLength {
		return nil
	}
	indexed, _ := c.lists.getResult([]value.Value{list}, func() *IndexedList { return &IndexedList{Length: list.GetLength()} })
	return indexed
}

// Candidates are the positions of the items for which a condition can be true.
type Candidates struct {
	// Positions must not be modified. They are ascending, unless IsPresorted.
	Positions []int32
	// IsPresorted is true if Positions are in the order of Predicate.PreferredOrder.
	IsPresorted bool
}

// An ItemBinder makes the item at position the current item of env.
type ItemBinder = func(env *Env, position int) error

// FindCandidates returns false if the condition must be evaluated for every item.
func (p *Predicate) FindCandidates(env *Env, list *IndexedList, bindItem ItemBinder) (Candidates, bool) {
	s := search{Predicate: p, env: env, list: list, bindItem: bindItem}
	conjuncts := []*test{p.root}
	if p.root.operator == "&&" {
		conjuncts = p.root.children
	}
	found := s.narrowConjunction(conjuncts, true)
	switch {
	case !found.isNarrowed:
		return Candidates{}, false
	case found.isPreferred || len(found.runs) == 1 && slices.IsSorted(found.runs[0]):
		return Candidates{Positions: found.runs[0], IsPresorted: found.isPreferred}, true
	case found.count > list.Length/2 && list.Length >= minIndexedLength && found.sortedBy == nil:
		return Candidates{}, false // a scan is faster than sorting the positions
	}
	positions := slices.Concat(found.runs...)
	slices.Sort(positions)
	return Candidates{Positions: slices.Compact(positions)}, true
}

// A search is one call of FindCandidates.
type search struct {
	*Predicate
	env      *Env
	list     *IndexedList
	bindItem ItemBinder
}

// A narrowing is the result of a test for all items.
type narrowing struct {
	// isNarrowed is true if the test is false, without an error, for each item that is not in runs.
	isNarrowed bool
	// isInfallible is true if the test fails for no item.
	isInfallible bool
	// isIncomparable is true if the test fails for a typical item.
	isIncomparable bool
	runs           [][]int32
	count          int

	// If sortedBy is set, the only run is the range [start, end) of its sorted positions.
	sortedBy   *keyIndex
	start, end int
	// isPreferred is true for a range of Predicate.PreferredOrder.
	isPreferred bool
}

func (n *narrowing) addRuns(runs ...[]int32) {
	for _, run := range runs {
		n.runs, n.count = append(n.runs, run), n.count+len(run)
	}
}

func newExactNarrowing(runs ...[]int32) narrowing {
	n := narrowing{isNarrowed: true, isInfallible: true}
	n.addRuns(runs...)
	return n
}

func (n *narrowing) setRange(index *keyIndex, start, end int) {
	n.isNarrowed, n.sortedBy, n.start, n.end = true, index, start, max(start, end)
	n.runs, n.count = [][]int32{index.getSortedPositions()[n.start:n.end]}, n.end-n.start
}

func (s *search) narrowTest(t *test) narrowing {
	switch {
	case t.operator == "&&":
		return s.narrowConjunction(t.children, false)
	case t.operator == "||":
		left, right := s.narrowTest(t.children[0]), s.narrowTest(t.children[1])
		union := narrowing{isNarrowed: left.isNarrowed && right.isNarrowed, isInfallible: left.isInfallible && right.isInfallible}
		union.addRuns(slices.Concat(left.runs, right.runs)...)
		return union
	case t.key == nil && t.operand == nil:
		return narrowing{}
	}
	operand, ok := value.NewBool(true), true
	if t.operand != nil {
		operand, ok = s.env.tryEval(t.operand.eval)
	}
	if !ok {
		return narrowing{isIncomparable: true}
	}
	if t.key == nil {
		isBool := operand.GetKind() == value.BoolKind
		return narrowing{isInfallible: isBool, isNarrowed: isBool && !operand.GetBool()}
	}
	index := s.getIndex(t)
	if index == nil {
		return narrowing{}
	}
	return s.narrowComparison(t, index, operand)
}

// narrowConjunction returns the most selective of conjuncts that follows only infallible ones.
func (s *search) narrowConjunction(conjuncts []*test, isRoot bool) narrowing {
	const sufficientlySelective = 4
	var best, preferred narrowing
	var ranges []narrowing
	isInfallible, hasEquality := !isRoot || !s.FollowsFallibleCode, false
	for _, conjunct := range conjuncts {
		// After a selective equality, another index would cost more to build than it saves.
		if best.isNarrowed && (best.count <= sufficientlySelective || hasEquality && best.count*best.count <= 4*s.list.Length) {
			isInfallible = false
			break
		}
		if !isInfallible && (!isRoot || !s.ReordersComparisons || !conjunct.isFieldComparison()) {
			continue
		}
		found := s.narrowTest(conjunct)
		isInfallible = isInfallible && found.isInfallible
		if found.isIncomparable {
			break // a later conjunct must not hide the error
		}
		if found.sortedBy != nil {
			for _, other := range ranges {
				if other.sortedBy == found.sortedBy {
					found.setRange(found.sortedBy, max(found.start, other.start), min(found.end, other.end))
				}
			}
			ranges = append(ranges, found)
		}
		if found.isNarrowed && conjunct.isFieldComparison() {
			hasEquality = hasEquality || conjunct.operator == "=="
			if found.sortedBy != nil && conjunct.getKeyName() == s.PreferredOrder {
				preferred = found
			}
		}
		if found.isNarrowed && (!best.isNarrowed || found.count < best.count) {
			best = found
		}
	}
	if isRoot && preferred.isNarrowed && !hasEquality {
		best = preferred
		best.isPreferred = true
	}
	best.isInfallible = isInfallible
	return best
}

func (s *search) narrowComparison(t *test, index *keyIndex, operand value.Value) narrowing {
	isText := operand.GetKind() == value.TextKind
	switch t.operator {
	case "isTrue":
		if index.canOrder(operand) {
			return newExactNarrowing(index.findEqual(operand))
		}
	case "startsWith":
		if isText && index.canOrder(operand) {
			found := narrowing{isInfallible: true}
			start, end := index.findPrefix(operand.GetText())
			found.setRange(index, start, end)
			return found
		}
	case "isPrefixOf":
		const maxPrefixLookups = 1024
		if isText && index.canOrder(operand) && len(operand.GetText()) < min(maxPrefixLookups, s.list.Length) {
			found := newExactNarrowing()
			for length := range len(operand.GetText()) + 1 {
				found.addRuns(index.findEqual(value.NewText(operand.GetText()[:length])))
			}
			return found
		}
	case "in":
		return narrowMembership(index, operand)
	default:
		return s.narrowRelation(t.operator, index, operand)
	}
	return narrowing{}
}

func narrowMembership(index *keyIndex, collection value.Value) narrowing {
	found := newExactNarrowing()
	if collection.GetKind() == value.MapKind && index.canOrder(value.NewText("")) {
		collection = value.ConvertToList(collection.GetMap().GetNames(), value.NewText)
	}
	if collection.GetKind() != value.ListKind || collection.GetLength() > max(minIndexedLength, len(index.keys)) {
		return narrowing{}
	}
	for _, item := range collection.GetItems() {
		if !index.canEqual(item) {
			return narrowing{}
		}
		found.addRuns(index.findEqual(item))
	}
	return found
}

// narrowRelation handles the operators of equality and order.
func (s *search) narrowRelation(operator string, index *keyIndex, operand value.Value) (found narrowing) {
	var err error
	if index.isUniform && index.sample.GetKind() == value.TimeKind && operand.GetKind() == value.TextKind {
		parsed, parseErr := operand.ToTime(s.globals.GetZone()) // as in compileComparison
		operand, err = value.NewTime(parsed), parseErr
	} else if index.isUniform {
		operand, err = operand.CoerceLike(index.sample)
	}
	_, isOrdering := orderingResults[operator]
	switch {
	case err != nil:
	case operator == "==" && index.canEqual(operand):
		return newExactNarrowing(index.findEqual(operand))
	case operator == "!=" && index.canEqual(operand):
		return narrowing{isInfallible: true}
	case !isOrdering:
		_, err = value.Equal(index.sample, operand)
	case !index.canOrder(operand):
		_, err = value.Compare(index.sample, operand)
	default:
		return s.narrowOrdering(operator, index, operand)
	}
	return narrowing{isIncomparable: err != nil}
}

func (s *search) narrowOrdering(operator string, index *keyIndex, bound value.Value) narrowing {
	// Untyped text fails where its numeric order differs, which a binary search detects only for the keys that it visits.
	found := narrowing{isInfallible: !index.hasUntypedText && !bound.IsUntypedText()}
	if !found.isInfallible && (!s.ReordersComparisons || index.hasAmbiguousOrder()) {
		return found
	}
	boundary, err := index.findBoundary(bound, operator == ">" || operator == "<=")
	switch {
	case err != nil:
		found.isIncomparable = true
	case operator[0] == '>':
		found.setRange(index, boundary, len(index.keys))
	default:
		found.setRange(index, 0, boundary)
	}
	return found
}

// getIndex returns the index of t.key, or nil if there is none.
func (s *search) getIndex(t *test) *keyIndex {
	var fileEpoch int64
	if t.key.dependencies.Files {
		fileEpoch = s.globals.GetFileEpoch()
	}
	name := t.getKeyName()
	if !t.key.isField {
		name = s.KeyPrefix + name
	}
	stored, found := s.list.indexes.Load(name)
	if !found {
		stored, _ = s.list.indexes.LoadOrStore(name, &lazyIndex{fileEpoch: fileEpoch})
	}
	lazy := stored.(*lazyIndex)
	if lazy.fileEpoch != fileEpoch {
		s.list.indexes.Delete(name)
		return nil
	}
	if lazy.isBuilt.Load() {
		return lazy.index
	}
	// The key of a recursive function may need the index that is being built.
	if !s.env.isIndexing {
		lazy.mutex.Lock()
	} else if !lazy.mutex.TryLock() {
		return nil
	}
	defer lazy.mutex.Unlock()
	if !lazy.isBuilt.Load() {
		lazy.index = s.buildIndex(t.key)
		lazy.isBuilt.Store(true)
	}
	return lazy.index
}

func (s *search) buildIndex(key *subexpression) *keyIndex {
	env := s.env.Fork().InheritCallDepth(s.env)
	env.isIndexing, env.Fields = true, slices.Clone(s.env.Fields)
	log, keys, keyBytes := new(aggregateLog), make([]value.Value, s.list.Length), int64(0)
	for position := range keys {
		ok := s.bindItem(env, position) == nil
		if ok {
			env.aggregateLog = log
			keys[position], ok = env.tryEval(key.eval)
		}
		if !key.isField {
			keyBytes += keys[position].EstimateSize()
		}
		if !ok || keyBytes > maxComputedKeyBytes {
			return nil
		}
	}
	// A check must log the aggregates that it evaluates for each item.
	for range log.hadItems.Range {
		return nil
	}
	return newKeyIndex(keys)
}

// maxComputedKeyBytes limits the memory of the keys that one index computes.
const maxComputedKeyBytes = 128 << 20

// tryEval evaluates a part of the current expression in advance. It returns false, and has no effect on e, if the
// evaluation fails or draws a random value, as a recursive function can without declaring it.
func (e *Env) tryEval(eval evaluator) (value.Value, bool) {
	argumentCount, localCount, frameStart, callDepth := len(e.arguments), len(e.locals), e.frameStart, e.callDepth
	chargedBytes, randomState := e.chargedBytes, e.randomState
	v, err := (&Expr{node: node{eval: eval}}).Eval(e)
	ok := err == nil && e.randomState == randomState
	e.arguments, e.locals, e.frameStart, e.callDepth = e.arguments[:argumentCount], e.locals[:localCount], frameStart, callDepth
	e.chargedBytes, e.randomState = chargedBytes, randomState
	return v, ok
}
