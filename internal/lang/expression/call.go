package expression

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/expr-lang/expr/ast"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/random"
	"github.com/hbrun/hbrun/spec"
)

// A Function is a built-in or user-defined function.
type Function struct {
	Params []Param
	// Optional is the number of trailing Params that may be omitted.
	Optional int
	// Variadic allows the last parameter to repeat.
	Variadic bool
	// Dependencies are the inputs of the result other than the arguments.
	Dependencies Dependencies
	// Deferred disables constant folding of calls.
	Deferred bool
	// Aggregates marks a function that reduces the items of its list arguments to one value.
	Aggregates bool
	// InferType, if set, returns the result type for the type of the first argument.
	InferType func(first *Type) *Type
	// Overload, if set, replaces the function in a call with more arguments than Params.
	Overload *Function
	// CheckConstants, if set, validates a call at compile time. It receives the converted arguments, with nil for
	// each one that is not constant.
	CheckConstants func(constants []value.Value) error
	// WrapBits, if set, makes +, - and * in the arguments wrap around at that width instead of overflowing.
	WrapBits int
	Run      func(Call) value.Value
}

// A Param validates and converts an argument. A constant argument is converted once. A nil Param accepts any value.
type Param func(argument value.Value, zone *time.Location) (value.Value, error)

// A Call is the context of one function invocation.
type Call struct {
	Args []value.Value
	Env  *Env
	site *callSite
}

type callSite struct {
	site
	name string
	zone *time.Location
}

func (s *callSite) prefixError(err error) error { return fmt.Errorf("%s: %w", s.name, err) }

// GetZone returns the scenario's time zone.
func (c Call) GetZone() *time.Location { return c.site.zone }

// Failf aborts the evaluation with a diagnostic at the call site.
func (c Call) Failf(format string, args ...any) { c.CheckError(fmt.Errorf(format, args...)) }

// CheckError aborts the evaluation if err is not nil. A *spec.Diagnostic keeps its own position.
func (c Call) CheckError(err error) {
	if _, hasPosition := err.(*spec.Diagnostic); hasPosition || errors.Is(err, ErrInvalidExpr) { //nolint:errorlint // the position of a wrapped diagnostic does not apply
		panic(evalPanic{err})
	} else if err != nil {
		c.site.abortEvaluation(c.site.prefixError(err))
	}
}

// MustValue returns v, or aborts the evaluation if err is not nil.
func (c Call) MustValue(v value.Value, err error) value.Value {
	c.CheckError(err)
	return v
}

// EnterCall increments the call depth before a possibly recursive call. It must be paired with LeaveCall.
func (c Call) EnterCall() {
	c.Env.callDepth++
	if c.Env.callDepth > MaxCallDepth {
		c.Failf("calls nest deeper than the limit of %d", MaxCallDepth)
	}
	const stepsPerCall = 4
	c.ChargeSteps(stepsPerCall)
}

// LeaveCall decrements the call depth.
func (c Call) LeaveCall() { c.Env.callDepth-- }

// NewRandomStream returns the stream for the next random value.
func (c Call) NewRandomStream() random.Stream {
	c.Env.randomState.streamCount++
	return random.Stream(c.Env.randomState.key.DeriveIndex(c.Env.randomState.streamCount))
}

// AllocateBuffer returns an empty buffer with capacity for size bytes, to be passed to CommitBuffer.
func (c Call) AllocateBuffer(size int64) []byte {
	if size > value.MaxTextLength {
		c.CheckError(value.ErrTextTooLong)
	}
	c.ChargeMemory(int(size))
	return c.Env.allocateBuffer(int(size))
}

// CommitBuffer converts a buffer from AllocateBuffer to text without copying it.
func (c Call) CommitBuffer(buffer []byte) value.Value { return c.Env.commitBuffer(buffer) }

// ChargeMemory counts bytes against MaxMemory.
func (c Call) ChargeMemory(bytes int) { c.Env.chargeMemory(c.site.site, bytes) }

// ChargeSteps counts steps, such as visited list items, against MaxSteps.
func (c Call) ChargeSteps(steps int) { c.Env.chargeSteps(c.site.site, steps) }

// ChargeTraversal counts the steps for traversing all of v.
func (c Call) ChargeTraversal(v value.Value) { c.Env.chargeTraversal(c.site.site, v) }

// ItemSize is the number of bytes to charge for one list item.
const ItemSize = value.ItemSize

func (c *compiler) compileCallNode(n *ast.CallNode) node {
	if callee, ok := n.Callee.(*ast.MemberNode); ok {
		return c.compileMethodCall(callee, n.Arguments)
	}
	return c.compileCall(n, n.Callee.(*ast.IdentifierNode).Value, n.Arguments)
}

func (c *compiler) compileBuiltin(n *ast.BuiltinNode) node {
	if _, ok := loops[n.Name]; ok {
		return c.compileLoop(n)
	}
	return c.compileCall(n, n.Name, n.Arguments)
}

func (c *compiler) compileCall(n ast.Node, name string, argumentNodes []ast.Node) node {
	location := &callSite{site: c.getSite(n), name: name, zone: c.Globals.GetZone()}
	function, ok := c.Globals.LookupFunction(name, c.source.Pos)
	outerWrapBits := c.wrapBits
	if ok {
		c.wrapBits = cmp.Or(function.WrapBits, outerWrapBits)
	}
	arguments := c.compileArguments(name, argumentNodes)
	c.wrapBits = outerWrapBits
	if !ok && c.HasUnknownFunctions {
		return invalidNode
	} else if !ok {
		listNames := func() []string { return append(c.Globals.ListFunctionNames(), ListLoopNames()...) }
		c.ReportDiagnostic(location.newDiagnostic("unknown function %q", name).WithHint(cmp.Or(foreignFunctionHints[name], c.suggestName(name, listNames))))
		return invalidNode
	}
	if expected, isValid := function.checkArity(len(arguments)); !isValid {
		return c.rejectNode(n, "%s takes %s, not %d", name, expected, len(arguments))
	}
	if function.Overload != nil && len(arguments) > len(function.Params) {
		function = function.Overload
	}
	isNondeterministic := function.Dependencies.Random || function.Dependencies.Clock
	if isNondeterministic && c.DeterministicContext != "" {
		return c.rejectNode(n, "%s may not use random or clock functions, such as %s: make the value a field of the dataset", c.DeterministicContext, name)
	}
	c.dependencies.Merge(function.Dependencies)

	if function.Aggregates {
		function = c.trackFunction(n, name, function, argumentNodes)
	}
	compiled := node{eval: func(env *Env) value.Value {
		base := len(env.arguments)
		for i := range arguments {
			argument := arguments[i].eval(env)
			env.arguments = append(env.arguments, argument)
		}
		v := function.Run(Call{Args: env.arguments[base:], Env: env, site: location})
		env.arguments = env.arguments[:base]
		if v.GetKind() >= value.ListKind {
			location.mustValue(v, v.CheckLimits())
		}
		return v
	}}
	if function.InferType != nil && len(arguments) > 0 {
		compiled.Type = function.InferType(arguments[0].Type)
	}
	for i, argument := range arguments {
		arguments[i] = c.compileConversion(location, function.Params[min(i, len(function.Params)-1)], argument, argumentNodes[i])
	}
	if err := function.checkConstantArguments(arguments); err != nil {
		return c.rejectNode(n, "%v", location.prefixError(err))
	}
	if isNondeterministic || function.Deferred {
		return compiled
	}
	return foldConstant(compiled, arguments...)
}

func (f *Function) checkConstantArguments(arguments []node) error {
	if f.CheckConstants == nil {
		return nil
	}
	constants := make([]value.Value, len(arguments))
	for i, argument := range arguments {
		if argument.isConstant {
			constants[i] = argument.eval(nil)
		}
	}
	return f.CheckConstants(constants)
}

func (f *Function) checkArity(argumentCount int) (expected string, isValid bool) {
	maxCount := len(f.Params)
	minCount := maxCount - f.Optional
	if f.Overload != nil {
		maxCount = len(f.Overload.Params)
	}
	switch {
	case f.Variadic:
		return fmt.Sprintf("%d or more arguments", minCount), argumentCount >= minCount
	case minCount < maxCount:
		expected = fmt.Sprintf("%d to %d arguments", minCount, maxCount)
	case maxCount == 1:
		expected = "1 argument"
	default:
		expected = fmt.Sprintf("%d arguments", maxCount)
	}
	return expected, minCount <= argumentCount && argumentCount <= maxCount
}

func (c *compiler) compileConversion(call *callSite, param Param, argument node, argumentNode ast.Node) node {
	if param == nil {
		return argument
	}
	location := c.getSite(argumentNode)
	if _, isLiteral := argumentNode.(*ast.StringNode); isLiteral && argument.isConstant {
		if _, err := param(argument.eval(nil), call.zone); err != nil {
			return c.rejectNode(argumentNode, "%v", call.prefixError(err))
		}
	}
	return foldConstant(node{eval: func(env *Env) value.Value {
		v, err := param(argument.eval(env), call.zone)
		if err != nil {
			location.abortEvaluation(call.prefixError(err))
		}
		return v
	}}, argument)
}

// DefineFunction compiles a user function into *function, which recursive calls in body may already reference.
func (s Scope) DefineFunction(function *Function, args []string, body *spec.Value) {
	*function = Function{Params: make([]Param, len(args)), Deferred: true}
	c := &compiler{Scope: s, tracksAggregates: true}
	for slot, name := range args {
		c.locals = append(c.locals, Variable{Name: name, Slot: slot})
	}
	compiled := c.compileTree(body)
	function.Dependencies = c.dependencies
	function.Run = func(call Call) value.Value {
		env := call.Env
		call.EnterCall()
		outer := env.frameStart
		env.frameStart, env.locals = len(env.locals), append(env.locals, call.Args...)
		v := compiled.eval(env)
		env.frameStart, env.locals = outer, env.locals[:env.frameStart]
		call.LeaveCall()
		return v
	}
}

// ListLoopNames lists the functions that take a predicate. The parser reserves these names, so a scenario cannot
// redefine them.
func ListLoopNames() []string {
	return slices.Sorted(maps.Keys(loops))
}
