package expression

import (
	"errors"
	"sync/atomic"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// maxFoldedBytes limits the input and output size of a folded subexpression, so that compile time is proportional to
// the size of the file.
const maxFoldedBytes = 1024

// foldConstant evaluates compiled at compile time if all inputs are small constants. An error is deferred to run time,
// because the subexpression may be in a branch that is never taken.
func foldConstant(compiled node, inputs ...node) node {
	for _, input := range inputs {
		if input.isConstant && input.eval(nil).EstimateSize() > maxFoldedBytes {
			return memoizeNode(compiled, inputs)
		}
	}
	return foldAnySize(compiled, inputs)
}

// foldAnySize is foldConstant for nodes that only contain or select their inputs, at a cost independent of their size.
func foldAnySize(compiled node, inputs []node) node {
	for _, input := range inputs {
		if !input.isConstant {
			return memoizeNode(compiled, inputs)
		}
	}
	byteBudget := maxFoldedBytes + len(inputs)*ItemSize
	v, err := (&Expr{node: compiled}).Eval(&Env{chargedBytes: MaxMemory - byteBudget, isFolding: true})
	if errors.Is(err, errTooLargeToFold) {
		return memoizeNode(compiled, inputs)
	} else if err != nil {
		return compiled
	}
	folded := newConstantNode(v)
	folded.Type = compiled.Type
	return folded
}

// errTooLargeToFold aborts constant folding. It has no position, because it is never reported.
var errTooLargeToFold = errors.New("too large for constant folding")

// memoizeNode caches the value of compiled if all inputs are constant or memoized. Caching starts at the second
// evaluation, so that a large value that is used once is not retained.
func memoizeNode(compiled node, inputs []node) node {
	for _, input := range inputs {
		if !input.isConstant && !input.isMemoized {
			return compiled
		}
	}
	var cached atomic.Pointer[value.Value]
	var evaluated atomic.Bool
	return node{Type: compiled.Type, isMemoized: true, eval: func(env *Env) value.Value {
		if v := cached.Load(); v != nil {
			return *v
		}
		if env.isMemoizing {
			return compiled.eval(env) // only the outermost value is cached
		}
		env.isMemoizing = true
		defer func() { env.isMemoizing = false }()
		v := compiled.eval(env)
		if evaluated.Swap(true) {
			cached.Store(&v)
		}
		return v
	}}
}
