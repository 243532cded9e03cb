package executor

import (
	"math"
	"slices"
	"time"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/executor/expect"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/random"
	"github.com/hbrun/hbrun/spec"
)

// MaxWorkers is the maximum number of workers of one step or workload.
const MaxWorkers = 4096

// A step is read-only after compilation, and many workers may execute it concurrently.
type step struct {
	node *spec.Step
	// index is the step's position in Plan.allSteps.
	index int
	label string
	name  *expression.Expr // set if the name has placeholders
	seed  random.Key

	// firstSlot is the first slot of the step's own bindings: the variables of for, and then i.
	firstSlot int
	variables []string
	sources   []*generators.Source
	repeat    expression.Setting[int64]
	workers   expression.Setting[int64]
	condition *condition
	// isIndependentRead is true for a get or a scan that is not in another loop and has no within.
	isIndependentRead bool
	// writesConcurrently is true for a workload, or a step with workers, that contains a write.
	writesConcurrently bool
	requirements       *action.Requirements

	action action.Action
	// executeControl is set, in place of the action's functions, for a control-flow step.
	executeControl func(*worker) (value.Value, error)
	// hasNestedChecks is true if a group, a called op or a workload's mix contains a check.
	hasNestedChecks bool
	within          expression.Setting[time.Duration]
	expectation     *expect.Expectation
	events          []*event
	// outputs are the names that the step binds for the rest of its group.
	outputs []outputBinding
}

// An outputBinding is a name that as or let binds.
type outputBinding struct {
	slot int
	// previousSlot has the value that the name keeps if the step is skipped, or is -1.
	previousSlot int
}

func (s *step) isLoop() bool   { return len(s.sources) > 0 || s.repeat.IsSet() }
func (s *step) hasCheck() bool { return s.expectation != nil || s.hasNestedChecks }

func hasChecks(steps []*step) bool { return slices.ContainsFunc(steps, (*step).hasCheck) }

// compileSteps compiles a group, and returns the scope at its end.
func (c *compiler) compileSteps(scope expression.Scope, nodes []*spec.Step) ([]*step, expression.Scope) {
	steps := make([]*step, len(nodes))
	for i, node := range nodes {
		rejectWeight(scope, node)
		rejectEventTimes(scope, node)
		steps[i], scope = c.compileStep(scope, node)
	}
	return steps, scope
}

func rejectWeight(scope expression.Scope, node *spec.Step) {
	if node.Weight != nil {
		scope.ReportDiagnostic(node.Weight.NewDiagnostic("only a step in a workload's mix has a weight"))
	}
}

// compileStep returns the step, and outer with the step's outputs.
func (c *compiler) compileStep(outer expression.Scope, node *spec.Step) (*step, expression.Scope) {
	s := &step{node: node, index: len(c.plan.allSteps), label: action.FormatLabel(node), seed: c.Program.GetRandomKey(node.Path), firstSlot: len(outer.Bindings)}
	c.plan.allSteps = append(c.plan.allSteps, s)
	scope := c.compileLoop(outer, s)
	s.isIndependentRead = (node.Get != nil || node.Scan != nil) && node.Within == nil && !outer.IsRepeated

	parent := c.Requirements
	s.requirements = &action.Requirements{Step: node}
	c.Requirements = s.requirements
	parent.Children = append(parent.Children, c.Requirements)
	defer func() { c.Requirements = parent }()
	s.condition = c.compileCondition(scope, node.If)
	compileName(scope, s, !outer.IsRepeated || node.At != nil || node.Every != nil)

	warningCount := len(c.Warnings)
	switch {
	case node.Let != nil:
		outer = c.compileLet(scope, outer, s)
	case node.Steps != nil:
		c.compileGroup(scope, s)
	case node.Call != nil:
		c.compileCall(scope, s)
	case node.Workload != nil:
		c.compileWorkload(scope, s)
	default:
		s.action = c.CompileAction(scope, node)
	}
	if node.Expect != nil && node.Expect.Error != nil {
		c.Warnings = c.Warnings[:warningCount]
	}
	c.compileDuring(scope, s)
	c.compileChecks(scope, s)
	if s.workers.IsSet() || node.Workload != nil {
		c.DeferAnalysis(func() { s.writesConcurrently = s.requirements.FindStep(isWrite) != nil })
	}
	// A step with a syntax error may have been meant to bind any name.
	outer.HasUnknownFields = outer.HasUnknownFields || node.Action == "" || node.Action == "let" && node.Let == nil
	return s, c.compileAs(outer, s)
}

func (c *compiler) compileChecks(scope expression.Scope, s *step) {
	node, skipChecks := s.node, c.plan.options.Policy.SkipChecks
	s.within = compileWithin(scope, node)
	if node.Expect != nil {
		s.expectation = c.CompileExpectation(scope, node, s.action)
		if !node.HasErrors && !skipChecks {
			s.expectation.ValidateKeys(scope, node, s.action)
		}
	}
	if node.Assert != nil {
		s.expectation = c.CompileAssertion(scope, node.Assert)
		s.executeControl = func(*worker) (value.Value, error) { return value.Nil, nil }
	}
	if skipChecks {
		s.within = expression.Setting[time.Duration]{}
		if s.expectation != nil && !s.expectation.ExpectsError() {
			s.expectation = nil
		}
	}
}

func (c *compiler) compileLoop(scope expression.Scope, s *step) expression.Scope {
	node := s.node
	addVariable := func(name string) {
		c.SetOrigin(s.firstSlot+len(s.variables), &action.Origin{IsData: true})
		s.variables, scope.IsRepeated = append(s.variables, name), true
	}
	s.sources = make([]*generators.Source, len(node.For))
	for i, entry := range node.For {
		s.sources[i], scope = action.CompileLoopSource(scope, c.Program, entry)
		addVariable(entry.Name.Text)
		if node.Get == nil && node.Scan == nil && node.Assert == nil {
			c.MarkAsInput(s.sources[i])
		}
	}
	s.repeat = action.CompileSetting(scope, node.Repeat, 1, expression.NewIntRangeConverter("repeat", 0, math.MaxInt64))
	if s.repeat.IsSet() {
		scope, _ = scope.AddBinding("i", nil)
		addVariable("i")
	}
	outer := scope
	outer.Bindings = scope.Bindings[:s.firstSlot]
	s.workers = action.CompileSetting(outer, node.Workers, 1, expression.NewIntRangeConverter("workers", 1, MaxWorkers))
	if s.workers.IsSet() && !s.isLoop() && !node.HasErrors {
		scope.ReportDiagnostic(node.Workers.NewDiagnostic("workers runs a step's iterations concurrently, and this step has no for or repeat"))
	}
	return scope
}

func (c *compiler) compileAs(scope expression.Scope, s *step) expression.Scope {
	as, resultType := s.node.As, s.action.ResultType
	if as == nil {
		return scope
	}
	scope.CheckName(as)
	if resultType == nil && !s.node.HasErrors {
		scope.ReportDiagnostic(as.NewDiagnostic("%s has no result to bind", s.node.Action))
	}
	if s.isLoop() {
		resultType = &expression.Type{Item: resultType}
		if usage := s.action.ResultUsage; usage != nil {
			usage.Rows = true
		}
	}
	return c.addOutput(scope, s, as.Text, resultType, &action.Origin{IsData: true, IsResult: true, IsWorkloadResult: s.node.Workload != nil})
}

func (c *compiler) addOutput(scope expression.Scope, s *step, name string, outputType *expression.Type, origin *action.Origin) expression.Scope {
	output := outputBinding{previousSlot: -1}
	for i := 0; s.condition != nil && !s.isLoop() && i < len(scope.Bindings); i++ {
		if binding := scope.Bindings[i]; binding.Name == name {
			binding.Type.MarkEscaped()
			output.previousSlot, outputType = binding.Slot, outputType.MarkEscaped()
			origin.Inputs = append(origin.Inputs, c.Origins[binding.Slot])
		}
	}
	if s.condition != nil {
		origin.Inputs = append(origin.Inputs, s.condition.origin)
	}
	scope, output.slot = scope.AddBinding(name, outputType)
	c.SetOrigin(output.slot, origin)
	s.outputs = append(s.outputs, output)
	return scope
}
