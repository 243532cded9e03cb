package executor

import (
	"fmt"
	"slices"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/random"
	"github.com/hbrun/hbrun/internal/support/suggest"
	"github.com/hbrun/hbrun/spec"
)

// An op is compiled at its first call, so that one that a library declares and no step calls needs
// no feature or permission.
type op struct {
	node         *spec.Op
	name         string
	parameters   []string
	steps        []*step
	returnValue  *expression.Expr
	requirements *action.Requirements
	// origins has the origin of each parameter, to which every call adds its argument.
	origins []*action.Origin
}

func (c *compiler) compileOp(scope expression.Scope, name string, node *spec.Op) *op {
	if compiled, found := c.ops[name]; found {
		return compiled
	}
	o := &op{node: node, name: name, parameters: spec.GetTexts(node.Args), requirements: &action.Requirements{}}
	c.ops[name] = o
	inner := c.newStepScope()
	inner.IsRepeated = true
	generators.CheckArguments(scope, node.Args)
	for _, parameter := range o.parameters {
		inner, _ = inner.AddBinding(parameter, nil)
		o.origins = append(o.origins, &action.Origin{})
	}
	callerRequirements, callerOrigins := c.Requirements, c.Origins
	c.Requirements, c.Origins = o.requirements, slices.Clone(o.origins)
	o.steps, inner = c.compileSteps(inner, node.Steps)
	o.returnValue = inner.CompileValue(node.Return)
	c.Requirements, c.Origins = callerRequirements, callerOrigins
	return o
}

// compileUncalledOps finds their errors. Their requirements are not added to the plan.
func (c *compiler) compileUncalledOps(scope expression.Scope) {
	options := c.Options
	c.Options.AllowExec, c.Options.AllowWrites = true, true
	for _, entry := range c.Scenario.Ops {
		if entry.Value != nil {
			c.compileOp(scope, entry.Name.Text, entry.Value)
		}
	}
	c.Options = options
}

// orderArguments returns a call's arguments in the order of the op's parameters.
func (o *op) orderArguments(names []string, getArgument func(int) value.Value, allowExtra bool) ([]value.Value, error) {
	for _, name := range names {
		if !allowExtra && !slices.Contains(o.parameters, name) {
			return nil, fmt.Errorf("%s has no argument %q: %s", o.name, name, suggest.FormatHintOr(name, o.parameters, "it takes none"))
		}
	}
	arguments := make([]value.Value, len(o.parameters))
	for i, parameter := range o.parameters {
		index := slices.Index(names, parameter)
		if index < 0 {
			return nil, fmt.Errorf("%s also needs the argument %q", o.name, parameter)
		}
		arguments[i] = getArgument(index)
	}
	return arguments, nil
}

var callResultShape = value.NewShape("value", "values", "count")

func (c *compiler) compileCall(scope expression.Scope, s *step) {
	node := s.node.Call
	with := scope.CompileValue(node.With)
	if with == nil {
		with = expression.NewConstantExpr(value.NewShape().NewMapping())
		with.Pos, with.Type = node.Pos, expression.NewMappingType()
	}
	c.CheckUnquotedNames(scope, node.With)
	s.action.ResultType = expression.NewMappingType(callResultShape.Names...)
	if node.Op == nil {
		return
	}
	name := node.Op.Text
	opNode, isDeclared := c.Scenario.Ops.FindValue(name)
	if opNode == nil {
		if !isDeclared && !c.Scenario.Incomplete {
			scope.ReportDiagnostic(node.Op.NewDiagnostic("unknown op %q", name).WithHint(suggest.FormatHintOr(name, c.Scenario.Ops.ListNames(), "declare it under ops")))
		}
		return
	}
	o := c.compileOp(scope, name, opNode)
	c.Requirements.Children = append(c.Requirements.Children, o.requirements)
	c.linkArgumentOrigins(scope, o, node.With, with)
	if isLiteral := node.With == nil || node.With.Kind == spec.MappingValue; isLiteral && with.Type.IsMapping() && !node.HasErrors && !opNode.HasErrors {
		if _, err := o.orderArguments(with.Type.ListMemberNames(), func(int) value.Value { return value.Nil }, false); err != nil {
			scope.ReportDiagnostic(with.Pos.NewDiagnostic("%v", err))
		}
	}
	s.hasNestedChecks = hasChecks(o.steps)
	s.executeControl = func(w *worker) (value.Value, error) {
		mapping, err := with.Eval(w.Env)
		if err != nil {
			return value.Nil, err
		}
		if mapping.GetKind() != value.MapKind {
			return value.Nil, with.AttachPosition(mapping.NewTypeError("a mapping of arguments"))
		}
		// A dataset's record may have more fields than the op has parameters.
		arguments, err := o.orderArguments(mapping.GetMap().GetNames(), mapping.GetMap().GetValueAt, mapping.GetMap().GetShape().IsRecord)
		if err != nil {
			return value.Nil, with.AttachPosition(err)
		}
		if w.callDepth >= expression.MaxCallDepth {
			return value.Nil, node.NewDiagnostic("calls nest deeper than the limit of %d", expression.MaxCallDepth)
		}
		return w.callOp(o, arguments, s.seed)
	}
}

// linkArgumentOrigins adds the arguments of one call to the origins of the op's parameters.
func (c *compiler) linkArgumentOrigins(scope expression.Scope, o *op, node *spec.Value, with *expression.Expr) {
	if _, isConstant := with.GetConstantValue(); isConstant {
		return
	}
	scope.Diagnostics = new(spec.Diagnostics) // the errors were reported when with was compiled
	for i, parameter := range o.parameters {
		argument, source := with, ""
		for _, pair := range node.Mapping {
			if name, _ := pair.Key.GetLiteral(); name == parameter && pair.Value != nil {
				argument, source = scope.CompileValue(pair.Value), getScalarText(pair.Value)
			}
		}
		o.origins[i].Inputs = append(o.origins[i].Inputs, c.NewOrigin(argument.Dependencies, source))
	}
}

func (w *worker) callOp(o *op, arguments []value.Value, seed random.Key) (value.Value, error) {
	env := w.Env
	bindings, iteration, randomState := env.Bindings, env.Iteration, env.GetRandomState()
	env.Bindings, env.Iteration = arguments, seed.DeriveIndex(int64(iteration))
	w.stack = append(w.stack, stackFrame{name: "op " + o.name, pos: o.node.Pos, variables: o.parameters, values: arguments})
	w.callDepth++
	defer func() {
		env.Bindings, env.Iteration = bindings, iteration
		env.RestoreRandomState(randomState)
		w.stack = w.stack[:len(w.stack)-1]
		w.callDepth--
	}()

	returned, err := value.Nil, w.executeSteps(o.steps)
	if err == nil && o.returnValue != nil {
		env.SeedRandom(env.Iteration.DeriveName("return"))
		returned, err = o.returnValue.Eval(env)
	}
	if returned.GetKind() == value.ListKind {
		return callResultShape.NewMapping(returned, returned, value.NewInt(returned.GetLength())), nil
	}
	return callResultShape.NewMapping(returned, value.Nil, value.Nil), w.wrapError(o.node.Pos, err)
}
