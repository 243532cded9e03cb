package generators

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Each group has values of one kind, some of which are equal despite different literals.
var literalsByKind = [][]string{
	{"0", "1", "2", "9007199254740992", "9007199254740993"},
	{"0.0", "-0.0", "1.0", "1.5", "9007199254740992.0"},
	{`"1"`, `""`, `"a"`, `"2019-03-01"`, `"2019-03-01T08:00:00+08:00"`, `"1s"`},
	{"fromMillis(1551398400000)", "fromMillis(0)", `parseTime("2019-03-01 08 +0800", "yyyy-MM-dd HH Z")`},
	{`duration("1s")`, `duration("1000ms")`, `duration("2s")`},
	{"true", "false"},
	{"nil"},
	{"[1]", "[1.0]"},
}

// readStepDataset returns the records and ranks of the first step's dataset. repeated enables the index.
func readStepDataset(t fataler, source string, repeated bool) (records []string, indexed bool, err error) {
	program, scenario := mustCompile(t, source)
	scope := program.GetGlobalScope()
	scope.IsRepeated = repeated
	dataset := program.CompileSource(scope, scenario.Steps[0].For[0].Value)
	if len(*scope.Diagnostics) > 0 {
		return nil, false, (*scope.Diagnostics)[0]
	}
	err = dataset.StreamItems(program.NewEnv(context.Background()), func(batch Batch) error {
		for i := range batch.Count {
			records = append(records, batch.FormatRecord(i))
			if batch.Ranks != nil {
				records = append(records, fmt.Sprint("rank ", batch.Ranks[i]))
			}
		}
		return nil
	})
	_, indexed = program.names["d"].dataset.cache.getCachedValue()
	return records, indexed, err
}

func TestIndexedReadMatchesFullScan(t *testing.T) {
	indexedReads := 0
	for seed := range 1500 {
		source := rapid.Custom(generateIndexCase).Example(seed)
		expected, _, expectedErr := readStepDataset(t, source, false)
		actual, indexed, err := readStepDataset(t, source, true)
		// With a limit, the indexed read may stop before the record whose comparison fails.
		if expectedErr != nil && err == nil && strings.Contains(source, "limit") {
			continue
		}
		if (err == nil) != (expectedErr == nil) || err == nil && !slices.Equal(actual, expected) {
			t.Fatalf("%s\nwith the index: %v %v\nwithout: %v %v", source, actual, err, expected, expectedErr)
		}
		if indexed && len(actual) > 0 {
			indexedReads++
		}
	}
	if indexedReads < 200 {
		t.Errorf("only %d reads found records through an index", indexedReads)
	}
}

func generateIndexCase(t *rapid.T) string {
	pickChoice := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	defaultLiterals := rapid.SampledFrom(literalsByKind).Draw(t, "kind")
	// A value has another kind with probability 1/oneIn, or never if oneIn is 1.
	value := func(oneIn int) string {
		if rapid.Uint64().Draw(t, "odd")%uint64(oneIn) == 1 {
			return pickChoice(slices.Concat(literalsByKind...)...)
		}
		return pickChoice(defaultLiterals...)
	}
	comparison := func() string {
		operator := pickChoice("==", "==", "<", "<=", ">", ">=")
		return pickChoice("k "+operator+" "+value(3), value(3)+" "+operator+" k")
	}
	where, otherKindOneIn := pickChoice(comparison(), comparison(), comparison()+" && n != 1"), 20
	if pickChoice("one", "one", "two") == "two" {
		// One comparison could exclude a record of another kind on which the other would fail.
		where, otherKindOneIn = comparison()+" && "+comparison(), 1
	}
	var records []string
	for n := range rapid.IntRange(0, 8).Draw(t, "records") {
		records = append(records, fmt.Sprintf("{n: %d, k: '${%s}'}", n, value(otherKindOneIn)))
	}
	stages := pickChoice("", ", order: [k]", ", order: [k], limit: 2", ", order: [k desc]", ", fields: {r: '${digits(9)}'}", ", fields: {k: '${n}'}")
	return fmt.Sprintf("data: {d: [%s]}\nsteps: [{for: {r: {from: d, where: '%s'%s}}, assert: 'true'}]", strings.Join(records, ", "), where, stages)
}
