package expression_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/testutil/expressiontest"
)

// newDoublingScenario declares the vars a0 to a60, each of which contains the previous one twice.
func newDoublingScenario(first, format string) expressiontest.Scenario {
	declared := "vars:\n  a0: " + first + "\n"
	for i := range 60 {
		declared += fmt.Sprintf("  a%d: "+format+"\n", i+1, i)
	}
	return expressiontest.Scenario(declared)
}

func buildNestedSource(before, middle, after string, depth int) string {
	return strings.Repeat(before, depth) + middle + strings.Repeat(after, depth)
}

func TestExceededLimitsAreRejected(t *testing.T) {
	sample.CheckCases(t, []expressiontest.Case{
		{"a range", `0..10000000`, `error: longer than the limit of 10000000`},
		{"a range whose length overflows", `-MaxInt64..MaxInt64`, `error: longer than the limit`},
		{"the longest range is not stored", `len((1..10000000)[1:])`, `9999999`},
		{"text", `repeat("abc", 60000000)`, `error: limit of 64 MiB`},
		{"quadratic text growth", `replace(repeat("a", 100000), "a", repeat("b", 100000))`, `error: limit of 64 MiB`},
		{"a deep value", `reduce(1..9999999, [#acc], 0)`, `error: limit of 200 levels`},
		{"deep JSON", `fromJSON(repeat("[", 500) + repeat("]", 500))`, `error: limit of 200 levels`},
		{"shared elements", `reduce(1..99, {{a: #acc, b: #acc}}, 0)`, `error: limit of 4 GiB`},
		{"shared elements in function results", `reduce(1..99, concat([#acc], filter([#acc], true)), 0)`, `error: limit of 4 GiB`},
		{"concatenated ranges", `concat(1..9999999, 1..9999999, 1..9999999)`, `error: limit of 512 MiB`},
		{"grouped range", `groupBy(1..9999999, #)`, `error: limit of 512 MiB`},
		{"sorted range", `sort(1..9999999)`, `error: limit of 512 MiB`},
		{"step count", `let r = 1..9999999; any(r, r == 2..10000000)`, `error: limit of 500 million steps`},
		{"recursion depth", `factorial(999)`, `error: limit of 200`},
		{"a decimal", `decimal(repeat("9", 10001))`, `error: limit of 10000 bytes`},
		{"a pattern", `text matches repeat("a", 20000)`, `error: limit of 16 KiB`},
		{"a long text with a long pattern", `repeat("a", 2000000) matches repeat("(a|b)*", 2000)`, `error: limit of 500 million steps`},
		{"fake's counts multiply", `fake("paragraph", 1000, 1000, 2)`, `error: limit of 1000000`},
		{"counts in fake's templates", `fake("generate", "{lettern:999999999999}")`, `error: limit of 1000000`},
		{"node count", "[" + strings.Repeat("1,", expression.MaxNodes) + "]", `error: limit of 10000 syntax nodes`},
		{"a long chain", buildNestedSource("", "n", "+n", expression.MaxNesting+1), `error: limit of 500 levels`},
		{"a chain at the limit", buildNestedSource("", "n", "+n", expression.MaxNesting), `3507`},
		{"brackets", buildNestedSource("(", "1", ")", 20000), `error: limit of 500 levels`},
		{"nodes that the parser shares", buildNestedSource("(", "true", " ?: false)", 60), `error: limit of 10000 syntax nodes`},
	})
	newDoublingScenario("[x]", "['${a%d}', '${a%[2]d}']").CheckCases(t, []expressiontest.Case{{"vars with shared elements", `a60 == a59`, `error: limit of 4 GiB`}})
}

func TestLargeConstantsAreNotFolded(t *testing.T) {
	doubled := newDoublingScenario("x", "${a%d}${a%[2]d}")
	for source, expectsConstant := range map[string]bool{`a5`: true, `a60`: false, `repeat("x", 60000000)`: false, `max(1..9999999)`: false} {
		compiled, err := doubled.CompileExpression(source)
		if err != nil {
			t.Fatal(err)
		}
		if _, folded := compiled.GetConstantValue(); folded != expectsConstant {
			t.Errorf("%s: constant = %t, expected %t", source, folded, expectsConstant)
		}
	}
}

func TestLargeConstantIsMemoized(t *testing.T) {
	compiled, err := sample.CompileExpression(`pick(split(repeat("a,", 5000), ","))`)
	if err != nil {
		t.Fatal(err)
	}
	env := expressiontest.NewEnv(t.Context())
	if allocations := testing.AllocsPerRun(100, func() { _, err = compiled.Eval(env) }); allocations > 0 || err != nil {
		t.Errorf("%v allocations for each record and the error %v, expected neither", allocations, err)
	}
}
