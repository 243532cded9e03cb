package executor

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/functions"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/support/suggest"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// findUnsupportedFeatures reports each feature that backend does not support, at its first use.
func (p *Plan) findUnsupportedFeatures(backend target.Target) (problems []result.Problem) {
	for _, feature := range target.Features {
		use, found := p.requirements.FindFeatureUse(feature)
		if !found {
			continue // CheckFeature may need remote calls
		}
		if err := backend.CheckFeature(feature); err != nil {
			problem := ConvertError(use.Pos, err)
			problem.Hint = fmt.Sprintf("to skip the step on such a target, add if: supports(%q)", feature)
			problems = append(problems, problem)
		}
	}
	slices.SortStableFunc(problems, func(a, b result.Problem) int { return cmp.Compare(a.Position.Line, b.Position.Line) })
	return problems
}

// newStepScope returns the global scope with the function supports.
func (c *compiler) newStepScope() expression.Scope {
	convertFeature := func(v value.Value, _ *time.Location) (value.Value, error) {
		name, err := functions.ConvertText(v, nil)
		if err != nil {
			return v, err
		}
		feature := target.Feature(name.GetText())
		if !slices.Contains(target.Features, feature) {
			names := make([]string, len(target.Features))
			for i, known := range target.Features {
				names[i] = string(known)
			}
			return v, fmt.Errorf("unknown feature %s: %s", v, suggest.FormatHintOr(name.GetText(), names, fmt.Sprintf("the features are %q", names)))
		}
		if !c.IsFinished() {
			c.queriedFeatures = append(c.queriedFeatures, feature)
		}
		return name, nil
	}
	return addFunction(c.Program.GetGlobalScope(), "supports", &expression.Function{
		Params: []expression.Param{convertFeature}, Deferred: true,
		Run: func(call expression.Call) value.Value {
			return value.NewBool(action.GetSession(call.Env.Context).Target.CheckFeature(target.Feature(call.Args[0].GetText())) == nil)
		},
	})
}

// addFunction adds a function, unless the scenario declares one with that name.
func addFunction(scope expression.Scope, name string, function *expression.Function) expression.Scope {
	scope.Globals = extendedGlobals{scope.Globals, name, function}
	return scope
}

type extendedGlobals struct {
	expression.Globals
	name     string
	function *expression.Function
}

func (g extendedGlobals) LookupFunction(name string, pos spec.Pos) (*expression.Function, bool) {
	if function, found := g.Globals.LookupFunction(name, pos); found || name != g.name {
		return function, found
	}
	return g.function, true
}

func (g extendedGlobals) ListFunctionNames() []string {
	return append(g.Globals.ListFunctionNames(), g.name)
}
