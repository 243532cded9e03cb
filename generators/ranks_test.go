package generators_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/spec"
)

func TestStagesAndListFunctionsPropagateRanks(t *testing.T) {
	const data = "data: {ordered: {for: {user: [a, b], n: 1..3}, order: [n desc]}, large: {repeat: 5000, order: [i desc]}}\n"
	for list, expected := range map[string][]int64{
		"{from: ordered}":                            {0, 0, 1, 1, 2, 2},
		"{from: ordered, where: n != 2}":             {0, 0, 2, 2},
		"{from: ordered, where: user == 'b'}":        {0, 1, 2},
		"{from: ordered, where: n <= 2}":             {1, 1, 2, 2},
		"{from: ordered, repeat: 2, limit: 5}":       {0, 0, 0, 0, 1},
		"{from: ordered, unique: [user, n]}":         {0, 0, 1, 1, 2, 2},
		"{from: ordered, group: [n]}":                {0, 1, 2},
		"{from: ordered, group: [user]}":             nil,
		"{from: ordered, order: [user]}":             {0, 0, 0, 1, 1, 1},
		"{from: large, where: i % 2000 == 0}":        {999, 2999, 4999},
		"{for: {k: [x, y], o: ordered}}":             nil,
		"{for: {o: 'ordered[1:3]', k: [x, y]}}":      {0, 0, 1, 1},
		"reverse(take(ordered, 3))":                  {0, 1, 1},
		"'uniq(map(ordered, .n))'":                   {0, 1, 2},
		"'groupBy(ordered, .user).a'":                {0, 1, 2},
		"'let s = sort([3, 1, 1]); filter(s, true)'": {0, 0, 1},
		"concat(ordered, ordered)":                   nil,
	} {
		scenario, err := spec.ParseScenario("case.yaml", fmt.Appendf(nil, "%ssteps:\n- assert: x\n  for:\n    x: %s", data, list))
		if err != nil {
			t.Fatal(err)
		}
		var diagnostics spec.Diagnostics
		program := generators.CompileProgram(t.Context(), scenario, generators.Options{}, &diagnostics)
		scope := program.GetGlobalScope()
		scope.IsRepeated = true // enables the index
		source := program.CompileSource(scope, scenario.Steps[0].For[0].Value)
		if len(diagnostics) > 0 {
			t.Fatal(diagnostics)
		}
		var actual []int64
		err = source.StreamRecords(program.NewEnv(t.Context()), func(batch generators.Batch) error {
			actual = append(actual, batch.Ranks...)
			return nil
		})
		if err != nil || !slices.Equal(actual, expected) {
			t.Errorf("%s has the ranks %v and the error %v, expected %v", list, actual, err, expected)
		}
	}
}
