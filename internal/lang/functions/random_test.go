package functions_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/brianvoe/gofakeit/v6"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/random"
	"github.com/hbrun/hbrun/internal/testutil/expressiontest"
)

func TestRandomFunctions(t *testing.T) {
	emptyScenario.CheckCases(t, cases{
		{"both bounds are inclusive", `[randInt(5, 5), type(randInt(-MaxInt64 - 1, MaxInt64)), randFloat(1, 1)]`, `[5, "int", 1.0]`},
		{"reversed bounds", `randInt(2, 1)`, `error: the minimum 2 is greater than the maximum 1`},
		{"a range whose width overflows", `abs(randFloat(-1.7e308, 1.7e308)) < 1.7e308`, `true`},
		{"infinite bound", `randFloat(0, 1.0 / 0)`, `error: a finite number`},
		{"the end time is exclusive", `randTime("2019-01-01", "2019-01-01")`, `error: is not before`},
		{"a step below one millisecond", `randTime("2019-01-01", "2019-01-02", "1us")`, `error: a positive multiple of 1ms`},
		{"lengths", `[len(digits(0)), len(letters(9)), len(randBytes(1000))]`, `[0, 9, 1000]`},
		{"a negative length", `digits(-1)`, `error: at least 0`},
		{"each call returns a new value", `len(uniq(map(1..50, letters(12))))`, `50`},
		{"pick from an empty list", `pick([])`, `error: the list is empty`},
		{"zipf with extreme item counts", `[zipf(1), zipf(MaxInt64) >= 0]`, `[0, true]`},
		{"a negative skew", `zipf(5, -1)`, `error: the skew`},
		{"a negative deviation", `normal(0, -1)`, `error: must not be negative`},
		{"faker names and arguments", `[fake("number", 3, 3), type(fake("First_Name")), fake("randomstring", ["a"])]`, `[3, "string", "a"]`},
		{"overridden date fakers", `[fake("daterange", "2019-03-01", "2019-03-02"), len(fake("date", "yyyy")), fake("PastDate") < fake("FutureDate")]`, `["2019-03-01", 4, true]`},
		{"fake's templates", `fake("generate", "{number:3,3}-{randomstring:[a,a]}-#?-{regex:b{2}}") matches "^3-a-[0-9][a-zA-Z]-bb$"`, `true`},
		{"an ISIN's check digit is Luhn's", `let s = fake("isin"); let ds = reverse(split(join(map(split(s, ""), indexOf("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", #))), "")); sum(ds, {let w = int(#) * (1 + #index % 2); div(w, 10) + w % 10}) % 10`, `0`},
		{"unsupported faker in a template", `fake("generate", "{markdown}")`, `error: is not supported`},
		{"a library's panic is an error", `fake("creditcardnumber", "visa", repeat("1", 30))`, `error: fake:`},
	})
}

// evaluateRepeatedly evaluates source count times, each time with a different seed.
func evaluateRepeatedly(t *testing.T, source string, count int) ([]value.Value, error) {
	compiled, err := emptyScenario.CompileExpression(source)
	if err != nil {
		return nil, err
	}
	env, values := expressiontest.NewEnv(t.Context()), make([]value.Value, count)
	env.Now = time.Now
	for i := range values {
		env.SeedRandom(random.Key(1).DeriveIndex(int64(i)))
		values[i], err = compiled.Eval(env)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func newUniformWeights(n int) []float64 { return slices.Repeat([]float64{1}, n) }

func newZipfWeights(n int, skew float64) []float64 {
	weights := make([]float64, n)
	for k := range weights {
		weights[k] = math.Pow(float64(k+1), -skew)
	}
	return weights
}

// TestRandomFunctionsMatchTheirDistributions applies Pearson's chi-squared test with a fixed seed.
func TestRandomFunctionsMatchTheirDistributions(t *testing.T) {
	const sampleCount = 30_000
	for source, weights := range map[string][]float64{
		`randInt(-3, 3) + 3`:                          newUniformWeights(7),
		`div(randInt(0, 3 * 2**61 - 1), 2**61)`:       newUniformWeights(3),
		`randInt(0, 3) * 4 + randInt(0, 3)`:           newUniformWeights(16),
		`int(randFloat(-1, 1) * 10 + 10)`:             newUniformWeights(20),
		`int(digits(9)[7:])`:                          newUniformWeights(100),
		`int(digits(2))`:                              newUniformWeights(100),
		`letters(8)[7] - 97`:                          newUniformWeights(26),
		`randBytes(8)[7]`:                             newUniformWeights(256),
		`pick(0..4)`:                                  newUniformWeights(5),
		`zipf(50)`:                                    newZipfWeights(50, 0.99),
		`zipf(50, 1)`:                                 newZipfWeights(50, 1),
		`zipf(10, 2.5)`:                               newZipfWeights(10, 2.5),
		`zipf(10, 0)`:                                 newUniformWeights(10),
		`int(min(max(normal(10, 2), 4), 15) / 2.0)-2`: {2.275, 13.591, 34.134, 34.134, 13.591, 2.275},
		`div(seconds(randTime("1970-01-01", "1970-01-01T00:00:09", "2s")), 2)`: newUniformWeights(5),
	} {
		values, err := evaluateRepeatedly(t, source, sampleCount)
		if err != nil {
			t.Fatal(err)
		}
		seen := make([]float64, len(weights))
		for _, v := range values {
			seen[v.GetInt()]++
		}
		total, chiSquared, degreesOfFreedom := 0.0, 0.0, float64(len(weights)-1)
		for _, weight := range weights {
			total += weight
		}
		for k, weight := range weights {
			expected := sampleCount * weight / total
			chiSquared += (seen[k] - expected) * (seen[k] - expected) / expected
		}
		if chiSquared > degreesOfFreedom+5*math.Sqrt(2*degreesOfFreedom) {
			t.Errorf("%s: chi squared is %.1f, with %.0f degrees of freedom", source, chiSquared, degreesOfFreedom)
		}
	}
}

// TestFakeDependsOnlyOnTheSeed repeats each call with a different global random state, map iteration order and year.
func TestFakeDependsOnlyOnTheSeed(t *testing.T) {
	const sampleCount = 20
	arguments := map[string]string{
		"generate": `"{year} {date} {pastdate} #?"`, "regex": `"[a-z]{5}(a|b)+"`, "numerify": `"##"`, "lexify": `"??"`, "lettern": "5", "digitn": "5",
		"shuffleints": "1..9", "randomint": "1..9", "randomuint": "1..9", "shufflestrings": "1..9", "randomstring": "1..9",
		"teams": `1..9, ["a", "b"]`, "weighted": "1..3, 1..3", "intrange": "1, 99", "uintrange": "1, 99", "float32range": "1, 9", "float64range": "1, 9",
		"imagejpeg": "10, 10", "imagepng": "10, 10",
	}
	var unsupported []string
	for _, name := range slices.Sorted(maps.Keys(gofakeit.FuncLookups)) {
		source := fmt.Sprintf("toJSON(fake(%q, %s))", name, arguments[name])
		first, err := evaluateRepeatedly(t, source, sampleCount)
		if err != nil && strings.Contains(err.Error(), "is not supported") {
			unsupported = append(unsupported, name)
			continue
		} else if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		synctest.Test(t, func(t *testing.T) { // its clock starts in 2000
			second, _ := evaluateRepeatedly(t, source, sampleCount)
			if same, _ := value.Equal(value.NewList(first), value.NewList(second)); !same {
				t.Errorf("%s returned %.200s and then %.200s for the same seeds", name, value.NewList(first), value.NewList(second))
			}
		})
	}
	if actual, expected := strings.Join(unsupported, " "), "csv email_text fixed_width json markdown sql template xml"; actual != expected {
		t.Errorf("the unsupported fakers are %s, expected %s", actual, expected)
	}
}
