package generators

import (
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/functions"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// A global is a var or a named dataset. It is compiled when it is first used, so that
// declarations may appear in any order.
type global struct {
	name    *spec.Name
	value   *spec.Value
	list    *spec.List
	expr    *expression.Expr
	dataset *namedDataset
}

type userFunction struct {
	name       *spec.Name
	definition *spec.Function
	compiled   *expression.Function
}

func (p *Program) compileDeclarations() {
	scope := p.GetGlobalScope()
	run := expression.NewConstantExpr(value.NewShape("id", "dir").NewMapping(value.NewText(p.options.RunID), value.NewText(p.options.RunDir)))
	run.Type = expression.NewMappingType("id", "dir")
	run.Type.Members = append(run.Type.Members, p.options.RunMembers...)
	run.Type.OnUse = func(member string) {
		if (member == "dir" || member == "") && !p.usesRunDir {
			p.usesRunDir = true
		}
	}
	p.names = map[string]*global{
		"MaxInt64": {expr: expression.NewConstantExpr(value.NewInt(int64(math.MaxInt64)))},
		"MaxInt32": {expr: expression.NewConstantExpr(value.NewInt(math.MaxInt32))},
		"run":      {expr: run},
	}
	var declared []*spec.Name
	add := func(g *global) {
		scope.CheckName(g.name)
		if other := p.names[g.name.Text]; other != nil && other.name != nil {
			scope.ReportDiagnostic(g.name.NewDiagnostic("%q is also a var, at %s", g.name.Text, other.name.Pos))
		}
		p.names[g.name.Text], declared = g, append(declared, g.name)
	}
	for _, entry := range p.scenario.Vars {
		add(&global{name: entry.Name, value: entry.Value})
	}
	for _, entry := range p.scenario.Data {
		add(&global{name: entry.Name, list: entry.Value})
	}
	p.sortedNames = sync.OnceValue(func() []string { return slices.Clip(slices.Sorted(maps.Keys(p.names))) })
	p.functions = map[string]*userFunction{}
	for _, entry := range p.scenario.Functions {
		scope.CheckName(entry.Name)
		if slices.Contains(expression.ListLoopNames(), entry.Name.Text) {
			scope.ReportDiagnostic(entry.Name.NewDiagnostic("%s is a built-in function that cannot be redefined", entry.Name.Text))
		}
		p.functions[entry.Name.Text] = &userFunction{name: entry.Name, definition: entry.Value}
	}

	for _, name := range declared {
		p.resolveGlobal(name.Text, name.Pos)
	}
	for _, entry := range p.scenario.Functions {
		globals{p}.LookupFunction(entry.Name.Text, entry.Name.Pos)
	}
}

// MaxDeclarationDepth is the maximum length of a dependency chain of declarations.
const MaxDeclarationDepth = 200

// compileDeclaration calls compile with name on the declaration stack. It reports a cycle or excessive depth and returns false
// instead.
func (p *Program) compileDeclaration(name string, usedAt spec.Pos, compile func()) bool {
	if first := slices.Index(p.compiling, name); first >= 0 {
		cycle := strings.Join(append(slices.Clone(p.compiling[first:]), name), " -> ")
		p.diagnostics.Add(usedAt.NewDiagnostic("%s depends on itself: %s", name, cycle))
		return false
	}
	if len(p.compiling) >= MaxDeclarationDepth {
		p.diagnostics.Add(usedAt.NewDiagnostic("the dependency chain of declarations is longer than the limit of %d", MaxDeclarationDepth))
		return false
	}
	p.compiling = append(p.compiling, name)
	compile()
	p.compiling = p.compiling[:len(p.compiling)-1]
	return true
}

func (p *Program) resolveGlobal(name string, usedAt spec.Pos) *global {
	g := p.names[name]
	if g == nil || g.expr != nil {
		return g
	}
	compiled := p.compileDeclaration(name, usedAt, func() {
		if g.list != nil {
			g.dataset = p.compileNamedDataset(g.name, g.list)
			g.expr = g.dataset.source.ToExpr()
		} else {
			g.expr = p.compileVar(g)
		}
	})
	if !compiled {
		return &global{expr: expression.NewInvalidExpr()}
	}
	return g
}

func (p *Program) compileVar(g *global) *expression.Expr {
	expr := p.GetGlobalScope().CompileValue(g.value)
	if text, isOverridden := p.options.Vars[g.name.Text]; isOverridden {
		return expression.NewConstantExpr(value.ParseUnquoted(text))
	}
	if expr == nil {
		return expression.NewInvalidExpr()
	}
	if _, isConstant := expr.GetConstantValue(); isConstant {
		return expr
	}
	cache, key := p.newMemo[value.Value](g.name, expr.Dependencies), p.GetRandomKey("vars/"+g.name.Text)
	return expression.NewComputedExpr(expr.Pos, expr.Type, cache.dependencies, func(env *expression.Env) (value.Value, error) {
		return cache.getValue(env, func(env *expression.Env) (value.Value, error) {
			env.SeedRandom(key)
			return expr.Eval(env)
		})
	})
}

// globals implements expression.Globals.
type globals struct{ *Program }

func (g globals) GetZone() *time.Location    { return g.zone }
func (g globals) MarkReferenced(name string) { g.referencedNames[name] = true }

func (g globals) LookupName(name string, usedAt spec.Pos) (*expression.Expr, bool) {
	found := g.resolveGlobal(name, usedAt)
	if found == nil {
		return nil, false
	}
	if found.dataset != nil {
		found.dataset.needsMaterializing.Store(true)
	}
	return found.expr, true
}

func (g globals) ListNames() []string { return g.sortedNames() }

func (g globals) ListFunctionNames() []string {
	return slices.AppendSeq(append(functions.ListNames(), rowkeyFunction, tableFunction), maps.Keys(g.functions))
}

const rowkeyFunction, tableFunction = "rowkey", "table"

func (g globals) LookupFunction(name string, usedAt spec.Pos) (*expression.Function, bool) {
	function := g.functions[name]
	switch {
	case function == nil && name == rowkeyFunction:
		return g.newRowkeyFunction(), true
	case function == nil && name == tableFunction:
		return g.newTableFunction(), true
	case function == nil:
		return g.schemas.LookupFunction(name, usedAt)
	}
	label := name + "()"
	isRecursive := len(g.compiling) > 0 && g.compiling[len(g.compiling)-1] == label
	if isRecursive || function.compiled != nil && function.compiled.Run != nil {
		return function.compiled, true
	}
	if function.definition == nil || !g.compileDeclaration(label, usedAt, func() { g.defineFunction(function) }) {
		return &expression.Function{Params: []expression.Param{nil}, Optional: 1, Variadic: true, Deferred: true, Run: func(c expression.Call) value.Value {
			return c.MustValue(value.Nil, expression.ErrInvalidExpr)
		}}, true
	}
	return function.compiled, true
}

func (p *Program) defineFunction(function *userFunction) {
	scope := p.GetGlobalScope()
	scope.HasUnknownFields = scope.HasUnknownFields || function.definition.HasErrors
	CheckArguments(scope, function.definition.Args)
	function.compiled = &expression.Function{}
	scope.DefineFunction(function.compiled, spec.GetTexts(function.definition.Args), function.definition.Return)
}

// CheckArguments reports invalid and duplicate argument names.
func CheckArguments(scope expression.Scope, args []*spec.Name) {
	for i, arg := range args {
		scope.CheckName(arg)
		if slices.Contains(spec.GetTexts(args[:i]), arg.Text) {
			scope.ReportDiagnostic(arg.NewDiagnostic("repeated argument %q", arg.Text))
		}
	}
}
