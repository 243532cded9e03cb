package expression_test

import (
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/testutil/expressiontest"
)

func TestFindEmptyAggregatesReportsInputsThatWereAlwaysEmpty(t *testing.T) {
	const scenario = expressiontest.Scenario("functions: {positive: {args: [list], return: '${all(list, # > 0)}'}}")
	for source, expected := range map[string]string{
		"all(xs, # > 0)":                    "input of all was empty",
		"none(xs, # < 0)":                   "input of none was empty",
		"not any(xs, # < 0)":                "input of any was empty",
		"any(xs, # < 0) == false":           "input of any was empty",
		"len(filter(xs, # < 0)) == 0":       "input of filter was empty",
		"sum(map(xs, # * 2)) < 9":           "input of sum was empty",
		"(mean(xs) ?? 0) < 9":               "input of mean was empty",
		"max(xs, 0) < 9":                    "input of max was empty",
		"xs == sort(xs)":                    "both operands of == were empty lists",
		"positive(xs)":                      "input of all was empty",
		"len(xs) == 0 || all(xs, # > 0)":    "",
		"any(xs, # > 0) || len(xs) == 0":    "",
		"all([], # > 0) && mean([]) == nil": "",
		"xs == [] || xs == [1]":             "",
	} {
		condition, err := scenario.CompileExpression(source, "xs")
		if err != nil {
			t.Fatal(err)
		}
		env := expressiontest.NewEnv(t.Context())
		for _, items := range [][]value.Value{nil, {value.NewInt(1)}} {
			env.Fields = []value.Value{value.NewList(items)}
			if isTrue, err := condition.EvalCondition(env); !isTrue || err != nil {
				t.Fatalf("%s with xs = %s is %t, %v; expected true", source, env.Fields[0], isTrue, err)
			}
			actual := condition.FindEmptyAggregates().Error()
			if !strings.Contains(actual, expected) || expected == "" && actual != "" {
				t.Errorf("%s after xs = %s reports %q, expected %q", source, env.Fields[0], actual, expected)
			}
			expected = "" // the second evaluation has an item
		}
	}
}
