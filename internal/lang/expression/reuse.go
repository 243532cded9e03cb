package expression

import (
	"hash/maphash"
	"slices"
	"sync/atomic"

	"github.com/expr-lang/expr/ast"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// This file caches the lists that an expression searches repeatedly, and their indexes.

const (
	// minIndexedLength is the length below which a scan of a list is as fast as a lookup.
	minIndexedLength = 32
	// minReuseCount is the number of uses of the same inputs after which a reuseCache retains a result. Building an
	// index costs about as much as this many scans.
	minReuseCount = 8
)

// A reuseCache has the results for the few most recent inputs that recur. It retains nothing for other inputs.
type reuseCache[T any] struct {
	slots [4]struct {
		hash     atomic.Uint64
		useCount atomic.Int64
		entry    atomic.Pointer[reuseEntry[T]]
	}
	nextSlot atomic.Uint32
}

type reuseEntry[T any] struct {
	inputs []value.Value // retained, so that no other value gets their references
	result T
}

var referenceSeed = maphash.MakeSeed()

func isIdentical(a, b value.Value) bool { return a.GetReference() == b.GetReference() }

// getResult returns the cached result of compute for inputs, or false if inputs have not recurred often enough.
func (c *reuseCache[T]) getResult(inputs []value.Value, compute func() T) (result T, found bool) {
	hash := uint64(1)
	for _, input := range inputs {
		hash = hash*31 + maphash.Comparable(referenceSeed, input.GetReference())
	}
	for i := range c.slots {
		slot := &c.slots[i]
		if slot.hash.Load() != hash {
			continue
		}
		entry := slot.entry.Load()
		if entry == nil || !slices.EqualFunc(entry.inputs, inputs, isIdentical) {
			if slot.useCount.Add(1) < minReuseCount {
				return result, false
			}
			entry = &reuseEntry[T]{inputs: slices.Clone(inputs), result: compute()}
			slot.entry.Store(entry)
		}
		return entry.result, true
	}
	slot := &c.slots[int(c.nextSlot.Add(1))%len(c.slots)]
	slot.hash.Store(hash)
	slot.useCount.Store(1)
	slot.entry.Store(nil)
	return result, false
}

// compileSearchedList compiles the list that "in" or a loop searches. A computed list, such as map(users, .id), is
// reused while its inputs are identical, so that it can be indexed.
func (c *compiler) compileSearchedList(n ast.Node, compile func(ast.Node) node) node {
	list := c.compileSubexpression(n, compile)
	dependencies := list.dependencies
	if !hasCall(n) || list.isConstant || list.isMemoized || !list.isDeterministic() || len(dependencies.Fields) > 0 {
		return list.node
	}
	type loggedList struct {
		value.Value
		log      *aggregateLog // has the aggregates that computed the list
		isRandom bool          // a recursive function can be random without declaring it
	}
	var cache reuseCache[loggedList]
	globals := c.Globals
	return node{Type: list.Type, eval: func(env *Env) value.Value {
		inputs := make([]value.Value, 0, 8)
		if dependencies.Files {
			inputs = append(inputs, value.NewInt(globals.GetFileEpoch()))
		}
		for _, slot := range dependencies.Bindings {
			inputs = append(inputs, env.Bindings[slot])
		}
		for _, slot := range list.locals {
			inputs = append(inputs, env.locals[env.frameStart+slot])
		}
		var computed *value.Value
		cached, found := cache.getResult(inputs, func() loggedList {
			randomState := env.randomState
			computed = new(list.eval(env))
			return loggedList{*computed, env.aggregateLog, env.randomState != randomState}
		})
		switch {
		case computed != nil:
			return *computed
		case !found || cached.isRandom || cached.log != env.aggregateLog:
			return list.eval(env)
		}
		return cached.Value
	}}
}

// newMembershipEvaluator evaluates "in", with an index for a list that recurs.
func newMembershipEvaluator(location site, left, right node) evaluator {
	var indexes reuseCache[*keyIndex]
	return func(env *Env) value.Value {
		item, list := left.eval(env), right.eval(env)
		env.chargeTraversal(location, item)
		if list.GetKind() == value.ListKind && !list.IsRange() && list.GetLength() >= minIndexedLength {
			index, found := indexes.getResult([]value.Value{list}, func() *keyIndex { return newKeyIndex(list.GetItems()) })
			if found && index.canEqual(item) {
				return value.NewBool(len(index.findEqual(item)) > 0)
			}
		}
		if list.GetKind() != value.MapKind && !list.IsRange() {
			env.chargeTraversal(location, list)
		}
		return location.mustValue(testMembership(item, list))
	}
}
