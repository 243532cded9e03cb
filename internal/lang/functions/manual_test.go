package functions_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/functions"
)

func readManual(t *testing.T) string {
	text, err := os.ReadFile("../../../docs/expressions.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestManualListsEachFunctionOnce(t *testing.T) {
	_, section, _ := strings.Cut(readManual(t), "\n## Functions\n")
	var alias []string
	for _, firstCell := range regexp.MustCompile(`(?m)^\|[^|]*`).FindAllString(section, -1) {
		for _, signature := range regexp.MustCompile("`(\\w+)\\(").FindAllStringSubmatch(firstCell, -1) {
			alias = append(alias, signature[1])
		}
	}
	actual := slices.Concat(functions.ListNames(), expression.ListLoopNames(), []string{"rowkey", "table"})
	if diff := cmp.Diff(slices.Sorted(slices.Values(actual)), slices.Sorted(slices.Values(alias))); diff != "" {
		t.Errorf("-functions +manual:\n%s", diff)
	}
}

func TestManualExamplesEvaluateAsDocumented(t *testing.T) {
	text := readManual(t)
	examples := regexp.MustCompile("`([^`]+)` → `([^`]+)`").FindAllStringSubmatch(text, -1)
	if len(examples) != strings.Count(text, "` → ") || len(examples) == 0 {
		t.Errorf("parsed %d examples, expected one for each arrow", len(examples))
	}
	for _, example := range examples {
		expected, err := emptyScenario.EvalExpression(example[2])
		if err != nil {
			t.Errorf("%s: %v", example[2], err)
		}
		emptyScenario.CheckCases(t, cases{{"the manual", example[1], expected.String()}})
	}
}
