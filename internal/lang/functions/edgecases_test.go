package functions_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/functions"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/testutil/expressiontest"
	"github.com/hbrun/hbrun/spec"
)

// TestEdgeCaseArgumentsReturnValueOrDiagnostic calls each function and operator with all pairs and triples of edge
// cases.
func TestEdgeCaseArgumentsReturnValueOrDiagnostic(t *testing.T) {
	edgeCases, err := emptyScenario.EvalExpression(`[nil, true, 0, -1, 2, MaxInt64, -MaxInt64 - 1, 0.0 / 0, "", "\xFF", "1d", fromMillis(MaxInt64),
		duration("-1h"), timezone("UTC"), [], 1..2, [[nil, ""], 1], {a: 1}]`)
	if err != nil {
		t.Fatal(err)
	}
	sources := []string{"-a", "+a", "!a", "a[b]", "a?.[b]", "a[b:c]", "a ? b : c", "{(a): b}", "a.Add(b)", "a.In(b)", "a.Format(b)", "a.Round(b)"}
	for operator := range strings.FieldsSeq("+ - * / % ** .. == < && ?? in contains matches") {
		sources = append(sources, "a "+operator+" b")
	}
	for _, name := range slices.Concat(functions.ListNames(), expression.ListLoopNames()) {
		sources = append(sources, name+"(a)", name+"(a, b)", name+"(a, b, c)")
	}
	for _, source := range sources {
		compiled, err := emptyScenario.CompileExpression(source, "a", "b", "c")
		if err != nil {
			continue // the wrong number of arguments
		}
		env := expressiontest.NewEnv(t.Context())
		env.Fields = make([]value.Value, len(compiled.Dependencies.Fields))
		visitCombinations(env.Fields, edgeCases.GetItems(), func() {
			v, err := compiled.Eval(env)
			if _, hasPosition := errors.AsType[*spec.Diagnostic](err); err != nil && (!hasPosition || strings.Contains(err.Error(), "runtime error")) {
				t.Fatalf("%s of %s: %v", source, env.Fields, err)
			}
			_ = v.String()
		})
	}
}

func visitCombinations(slots, values []value.Value, visit func()) {
	if len(slots) == 0 {
		visit()
		return
	}
	for _, slots[0] = range values {
		visitCombinations(slots[1:], values, visit)
	}
}
