package generators

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
)

// searchForms are datasets that evaluate CONDITION for pairs of a probe p and a record of d. KEY is the prefix of
// the record's fields.
var searchForms = []struct{ dataset, keyPrefix string }{
	{"{for: {p: probes, r: d}, where: 'CONDITION', fields: {x: '${digits(9)}'}}", "r."},
	{"{for: {p: probes, r: d, s: 1..2}, where: 'CONDITION', fields: {x: '${digits(9)}'}}", "r."},
	{"{for: {p: probes, r: {from: d, where: 'CONDITION', fields: {x: '${digits(9)}'}}}}", ""},
	{"{for: {p: probes, r: {from: d, where: 'CONDITION', fields: {k: '${k ?? n}'}}}}", ""},
	{"{for: {p: probes}, fields: {x: '${[map(filter(d, CONDITION), .n), digits(9)]}'}}", "."},
	{"{for: {p: probes}, fields: {x: '${[findLastIndex(d, CONDITION), count(filter(d, .n > 1), CONDITION)]}'}}", "."},
	{"{for: {p: probes}, fields: {x: '${[find(d, CONDITION), none(d, CONDITION), digits(9)]}'}}", "."},
}

// generateSearchData declares d and probes, whose values nearly all have one kind.
func generateSearchData(t *rapid.T) string {
	literals := rapid.SampledFrom(append([][]string{{`"a"`, `"ab"`, `"abc"`, `"b"`, `""`}, {"1", "1.0", "2.5"}}, literalsByKind...)).Draw(t, "kind")
	listValues := func(count int, format string) string {
		values := make([]string, count)
		for i := range values {
			values[i] = literals[rapid.Uint64().Draw(t, "value")%uint64(len(literals))]
		}
		if rapid.IntRange(0, 3).Draw(t, "isMixed") == 3 {
			values[count-2] = rapid.SampledFrom(slices.Concat(literalsByKind...)).Draw(t, "other")
		}
		return fmt.Sprintf(format, count, strings.Join(values, ", "))
	}
	return "data:\n" + listValues(36, "  d: {repeat: %d, select: {n: '${i}', k: '${[%s][i]}'}}\n") +
		listValues(12, "  probes: {repeat: %d, select: {n: '${i}', k: '${[%s][i]}'}}\n")
}

func generateCondition(t *rapid.T, depth int) string {
	if depth > 0 && rapid.Bool().Draw(t, "isCompound") {
		return "(" + generateCondition(t, depth-1) + rapid.SampledFrom([]string{" && ", " && ", " || "}).Draw(t, "operator") + generateCondition(t, depth-1) + ")"
	}
	leaves := []string{
		"KEYk == p.k", "p.k == KEYk", "KEYk != p.k", "KEYk < p.k", "p.k <= KEYk", "KEYk startsWith p.k", "p.k startsWith KEYk",
		"KEYk in [p.k, nil]", "KEYn in [p.n, p.n + 3, 3]", "KEYn % 12 == p.n", "p.n <= KEYn < p.n + 2", "string(KEYn) startsWith string(p.n)",
		"KEYn > 20", "p.n > 9", "36 % (KEYn - 30) == p.n", "36 % (p.n - 10) == KEYn", "[KEYn % 2, KEYk] == [0, p.k]", "KEYn + p.n > 20",
		"randInt(0, 1) == 0", "KEYk", "string(KEYn) in {\"1\": p.n, \"5\": 0}",
	}
	return leaves[rapid.Uint64().Draw(t, "leaf")%uint64(len(leaves))]
}

// errorPosition matches the part of an error that depends on the length of the condition.
var errorPosition = regexp.MustCompile(`^case.yaml:\d+:\d+`)

func TestIndexedSearchMatchesFullScan(t *testing.T) {
	successCount := 0
	for seed := range 350 {
		form := searchForms[seed%len(searchForms)]
		data := rapid.Custom(generateSearchData).Example(seed)
		condition := rapid.Custom(func(t *rapid.T) string { return generateCondition(t, 2) }).Example(seed)
		if form.keyPrefix == "" {
			// A comparison of a plain field may exclude a record on which an earlier operand of && fails.
			condition += " || false"
		}
		evaluate := func(condition string) string {
			dataset := strings.ReplaceAll(form.dataset, "CONDITION", strings.ReplaceAll(condition, "KEY", form.keyPrefix))
			records, _, err := readStepDataset(t, data+"steps: [{for: {r: "+dataset+"}, assert: 'true'}]", false)
			if err != nil {
				return "error " + errorPosition.ReplaceAllString(err.Error(), "")
			}
			return strings.Join(records, "\n")
		}
		// No index can answer a conditional that reads both records.
		expected, actual := evaluate("p.n + KEYn < 0 ? false : "+condition), evaluate(condition)
		if actual != expected {
			t.Fatalf("%s%s\n%s\n%s", data, form.dataset, condition, cmp.Diff(expected, actual))
		}
		if actual != "" && !strings.HasPrefix(actual, "error") {
			successCount++
		}
	}
	if successCount < 100 {
		t.Errorf("only %d searches found records", successCount)
	}
}

func TestIndexedMembershipMatchesFullScan(t *testing.T) {
	for seed := range 80 {
		data := rapid.Custom(generateSearchData).Example(seed)
		evaluate := func(list string) string {
			records, _, err := readStepDataset(t, data+"steps: [{for: {r: {for: {s: 1..2, p: probes}, select: '${p.k in "+list+"}'}}, assert: 'true'}]", false)
			return fmt.Sprint(records, err)
		}
		// A list that reads a field is computed and scanned for each record.
		if actual, expected := evaluate("map(d, .k)"), evaluate("map(d, s > 0 ? .k : 0)"); actual != expected {
			t.Fatalf("%s\nwith an index: %s\nwithout: %s", data, actual, expected)
		}
	}
}

func TestSearchesEvaluateLinearNumberOfItems(t *testing.T) {
	for _, dataset := range []string{
		"{for: {p: d, r: {from: d, where: 'visit(id) startsWith p.id'}}}",
		"{for: {p: d, r: {from: d, where: 'visit(n) % 1000 in [p.n]'}}}",
		"{for: {p: d, r: {from: d, fields: {m: '${visit(n)}'}, where: 'm == p.n'}}}",
		"{for: {p: d, r: d}, where: 'visit(r.n) == p.n'}",
		"{for: {p: d, r: d, s: d}, where: 'visit(r.n) == p.n && visit(s.id) == r.id'}",
		"{from: d, for: {r: d}, where: 'n <= visit(r.n) && visit(r.n) < n + 1'}",
		"{from: d, where: 'id in map(d, visit(.id))'}",
		"{from: d, where: 'find(d, visit(.n) == n).id == id'}",
		"{from: d, where: 'any(d, visit(.id) == id || visit(.n) == n)'}",
	} {
		const recordCount = 500
		program, scenario := mustCompile(t, fmt.Sprintf("data: {d: {for: {n: 100..%d}, fields: {id: 'k${n}'}}}\nsteps: [{for: {r: %s}, assert: 'true'}]", 99+recordCount, dataset))
		var visitCount atomic.Int64
		program.functions["visit"] = &userFunction{compiled: &expression.Function{Params: []expression.Param{nil}, Deferred: true, Run: func(call expression.Call) value.Value {
			visitCount.Add(1)
			return call.Args[0]
		}}}
		source := program.CompileSource(program.GetGlobalScope(), scenario.Steps[0].For[0].Value)
		items, err := source.CollectItems(program.NewEnv(t.Context()))
		if err != nil || items.GetLength() != recordCount || visitCount.Load() > 40*recordCount {
			t.Errorf("%s has %d records after %d visits (%v), expected %d after at most %d", dataset, items.GetLength(), visitCount.Load(), err, recordCount, 40*recordCount)
		}
	}
}
