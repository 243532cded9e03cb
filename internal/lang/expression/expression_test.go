package expression_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/testutil/expressiontest"
	"github.com/hbrun/hbrun/spec"
)

const sample expressiontest.Scenario = `
vars: {n: 7, text: abc, count: 3, user: {name: ann, tags: [x, y], boss: '${nil}'}}
functions:
  twice: {args: [x], return: '${2 * x}'}
  factorial: {args: [x], return: '${x < 2 ? 1 : x * factorial(x - 1)}'}
`

func TestLiterals(t *testing.T) {
	sample.CheckCases(t, []expressiontest.Case{
		{"other bases", `[0x2A, 0o52, 0b101010, 1_000]`, `[42, 42, 42, 1000]`},
		{"MinInt64 literal", `[-9223372036854775808, 1 > 0 and -9223372036854775808 < 0]`, `[-9223372036854775808, true]`},
		{"MinInt64 digits after binary minus", `0 -9223372036854775808`, `error: 3:8: 9223372036854775808 overflows a 64-bit integer`},
		{"MinInt64 digits in a float", `-9223372036854775808.0`, `-9.223372036854776E18`},
		{"float overflow", `1e999`, `error: 1e999 overflows a 64-bit float`},
		{"an escape is one byte", `[len("\xFF"), len('\377'), len(b"\xff\377"), len("\u00FF")]`, `[1, 1, 2, 2]`},
		{"an escaped backslash ends the escape", `len("\\xFF")`, `4`},
		{"backticks are raw", "len(`\\xFF`)", `4`},
		{"quote inside a comment", `/* it's */ len("\xFF")`, `1`},
		{"byte escape in a key", `keys({"\xFF": 1})`, `["\xFF"]`},
		{"comments", "n // the size of it\n// 2\n+ 1", `8`},
		{"// with a number", `n // 2`, `error: 3:7: // starts a comment`},
		{"// with a name", `n // count`, `error: div(a, b)`},
		{"duplicate key", `{a: 1, "a": 2}`, `error: duplicate key "a"`},
	})
}

func TestOperators(t *testing.T) {
	sample.CheckCases(t, []expressiontest.Case{
		{"integers keep 64-bit precision", `[MaxInt64 - 1, 3 ** 39, 9007199254740993 > 9007199254740992.0]`, `[9223372036854775806, 4052555153018976267, true]`},
		{"overflow of +", `MaxInt64 + n`, `error: 3:14: 9223372036854775807 + 7 overflows`},
		{"overflow of **", `2 ^ 63`, `error: overflows`},
		{"overflow of unary -", `-(-MaxInt64 - 1)`, `error: overflows`},
		{"/ on integers", `n / 2`, `error: div(a, b)`},
		{"/ with a float", `[n / 2.0, 1.0 / 0]`, `[3.5, Infinity]`},
		{"% is Java's", `[-7 % 3, 7 % -3, 7.5 % 2]`, `[-1, 1, 1.5]`},
		{"% by zero", `n % 0`, `error: division by zero`},
		{"+ does not convert", `"a" + n`, `error: convert with`},
		{"number compared with text", `n == "7"`, `error: cannot compare the integer 7 with the text "7"`},
		{"text in a list of numbers", `"7" in [n]`, `error: cannot compare`},
		{"text in a range", `"7" in 1..9`, `error: cannot compare`},
		{"lists of numbers and of text", `[n] != ["7"]`, `error: cannot compare`},
		{"nil equals only nil", `[n == nil, nil == nil]`, `[false, true]`},
		{"nil has no order", `nil < 1`, `error: cannot compare nil`},
		{"NaN equals nothing", `let x = 0.0 / 0; let y = x; [x == y, x != y, x <= y, 1 > x]`, `[false, true, false, false]`},
		{"mappings ignore order", `{a: 1, b: 2} == {b: 2, a: 1.0}`, `true`},
		{"text is ordered by bytes", `"\xFF" > "😀"`, `true`},
		{"comparisons chain", `[1 < n <= 7, 1 < n < 7]`, `[true, false]`},
		{"&& and || short-circuit", `[false && n % 0 == 1, true or n % 0 == 1]`, `[false, true]`},
		{"non-boolean operand of &&", `n && true`, `error: expected true or false`},
		{"conditionals", `[n > 1 ? "a" : "b", if n < 1 { 1 } else if n < 9 { 2 } else { 3 }, nil ?? 0, false ?? 1]`, `["a", 2, 0, false]`},
		{"text operators", `[text contains "b", text startsWith "b", text not endsWith "c", text matches "^a.c$"]`, `[true, false, false, true]`},
		{"invalid pattern", `text matches "("`, `error: missing closing )`},
		{"ranges", `[1..3, 3..1, 7.0 in 1..7, 7.5 in 1..9, 0 in 1..9, 1 in 3..1]`, `[[1, 2, 3], [], true, false, false, false]`},
		{"indexes", `[(1..5)[-1], (1..5)[floor(1.5)], text[0], (1..5)?.[9]]`, `[5, 2, 97, nil]`},
		{"an index out of range", `[1][1]`, `error: index 1 is out of range`},
		{"slice bounds are clamped", `[(1..5)[1:-1], [1, 2][:9], text[2:1], "é"[:1]]`, `[[2, 3, 4], [1, 2], "", "\xC3"]`},
		{"pipes", `text | upper() | split("B")`, `["A", "C"]`},
		{"a sequence", `1; 2`, `error: only a let declaration`},
		{"= for ==", `n = 7`, `error: use == to test for equality`},
		{"placeholder in an expression", `${n} == 7`, `error: remove the ${ }`},
		{"typographic quotes", `text == “abc”`, `error: typographic quote`},
		{"incomplete expression", `n +`, `error: unexpected end`},
	})
}

func TestTimes(t *testing.T) {
	expressiontest.Scenario("timezone: Asia/Shanghai").CheckCases(t, []expressiontest.Case{
		{"text is parsed in the scenario's zone", `[now() == "2019-03-01T20:00", "2019-03-02" > now()]`, `[true, true]`},
		{"the other operand's zone is ignored", `let t = "2019-03-01 20:00:00"; [now().UTC() == t, t == now().UTC()]`, `[true, true]`},
		{"invalid time text", `now() > "03/01/2019"`, `error: expected a time such as`},
		{"time compared with a number", `now() > 5`, `error: cannot compare`},
		{"arithmetic", `[now() + duration("1d") - now(), duration("1h") * 1.5, duration("1h") / duration("30m")]`, `[24h0m0s, 1h30m0s, 2.0]`},
		{"a duration's division is exact", `(duration("200000h1ns") / 1).Nanoseconds()`, `720000000000000001`},
		{"Go's methods", `[date("2019-03-01").Month(), date("2019-03-01").In(timezone("UTC")).Hour()]`, `[3, 16]`},
		{"Local is rejected", `now().Local()`, `error: has no method Local`},
		{"invalid method arguments", `now().Add(1)`, `error: invalid arguments for Add`},
	})
}

func TestNames(t *testing.T) {
	sample.CheckCases(t, []expressiontest.Case{
		{"functions have a separate namespace", `count([true, true]) + count`, `5`},
		{"let shadows a var", `let n = n + 1; n`, `8`},
		{"an unknown name", `1 + txet`, `error: 3:9: unknown name "txet" (did you mean "text"?)`},
		{"null", `null`, `error: did you mean "nil"?`},
		{"an unknown function", `padleft(1, 2, "0")`, `error: did you mean "padLeft"?`},
		{"an unknown member", `user.nmae`, `error: did you mean "name"?`},
		{"unknown member at run time", `fromJSON('{"a": 1}').b`, `error: unknown member "b"`},
		{"?. propagates nil", `[user.boss?.name.first, user?.age]`, `[nil, nil]`},
		{"a member of nil", `user.boss.name`, `error: cannot read "name" of nil`},
		{"$env takes a literal name", `[$env["n"], $env.user.name, "n" in $env, "m" in $env, $env?.m]`, `[7, "ann", true, false, nil]`},
		{"$env rejects a computed name", `$env[text]`, `error: $env takes a literal name`},
		{"recursive user function", `[twice(twice(n)), factorial(20)]`, `[28, 2432902008176640000]`},
		{"argument count of a user function", `twice(1, 2)`, `error: twice takes 1 argument, not 2`},
		{"columns count characters", `"é\xFF" + m`, `error: 3:15: unknown name "m"`},
	})
}

func TestPredicates(t *testing.T) {
	sample.CheckCases(t, []expressiontest.Case{
		{"quantifiers", `[all(1..3, # > 1), any(1..3, # > 2), one(1..3, # > 1), none(1..3, # > 3)]`, `[false, true, false, true]`},
		{"empty lists", `[all([], false), any([], true), sum([]), count([])]`, `[true, false, 0, 0]`},
		{"searches", `[find(1..4, # > 2), findLast(1..4, # > 2), findIndex(1..4, # > 2), findLastIndex(1..4, # > 2), find(1..4, false)]`, `[3, 4, 2, 3, nil]`},
		{"implicit # before a member", `map(filter([user], .name == "ann"), .tags[#index])`, `["x"]`},
		{"the outer item, through let", `map(1..2, {let a = #; map(1..2, a * #)})`, `[[1, 2], [2, 4]]`},
		{"sum parses text", `sum(["1", 2])`, `3`},
		{"sum overflows", `sum([MaxInt64, 1])`, `error: overflows`},
		{"groups keep their order", `groupBy(1..3, # % 2)`, `{1: [1, 3], 0: [2]}`},
		{"sorting is stable in both directions", `[sortBy(1..4, # % 2), sortBy(1..4, # % 2, "desc")]`, `[[2, 4, 1, 3], [1, 3, 2, 4]]`},
		{"reduce", `[reduce(1..4, #acc * #), reduce([], #acc, 5), reduce(1..2, sum(1..2, #acc), 1)]`, `[24, 5, 4]`},
		{"reduce of an empty list", `reduce([], #acc)`, `error: requires an initial value`},
		{"#acc outside reduce", `map(1..2, #acc)`, `error: unknown name #acc`},
		{"non-boolean predicate", `filter(1..2, #)`, `error: true or false from the predicate`},
		{"text instead of a list", `map(text, #)`, `error: a list for map`},
	})
}

func TestTemplates(t *testing.T) {
	for _, c := range []struct{ description, source, expected string }{
		{"a single placeholder keeps its type", `${n}`, `7`},
		{"several parts produce text", `${n} `, `"7 "`},
		{"scalars are formatted as in Java", `${1e7}|${true}|${now()}`, `"1.0E7|true|2019-03-01T12:00:00Z"`},
		{"escapes", `\xff\x5Cx41$${n}\n$`, `"\xFF\x5Cx41${n}\x5Cn$"`},
		{"a placeholder's result is not expanded", `${"$" + "{n}" + '\\x41'}`, `"${n}\x5Cx41"`},
		{"braces inside a placeholder", `${{a: "}"}.a /* } */}!`, `"}!"`},
		{"a comment ends with its placeholder", `${n // it's seven}!`, `"7!"`},
		{"only nil", `${nil}`, `nil`},
		{"nil inside text", `a${user.boss}`, `test.yaml:3:8: user.boss is nil, which cannot be interpolated into text (give it a default with ?? "")`},
		{"a list inside text", `a${[1]}`, `test.yaml:3:8: expected text, but found the list [1]`},
		{"empty placeholder", `${ }`, `test.yaml:3:8: the expression is empty`},
	} {
		compiled, err := sample.CompileTemplate(c.source)
		actual := fmt.Sprint(err)
		if err == nil {
			v, err := compiled.Eval(expressiontest.NewEnv(t.Context()))
			actual = v.String()
			if err != nil {
				actual = err.Error()
			}
		}
		if actual != c.expected {
			t.Errorf("%s: %s evaluates to %s, expected %s", c.description, c.source, actual, c.expected)
		}
	}
}

func TestCompileReportsAllDiagnostics(t *testing.T) {
	_, err := sample.CompileExpression(`a + f(b) + user.c`)
	if diagnostics, _ := errors.AsType[spec.Diagnostics](err); len(diagnostics) != 4 {
		t.Errorf("the diagnostics are %v, expected 4", err)
	}
}

func TestExplainConditionReturnsSubexpressions(t *testing.T) {
	compiled, err := sample.CompileExpression(`n + 1 == len(text) && n > 0 || false && div(1, 0) > randInt(1, 9)`)
	if err != nil {
		t.Fatal(err)
	}
	// The failing subexpression and the random one are omitted.
	expected := []expression.Subexpression{{Source: "n", Value: "7"}, {Source: "n + 1", Value: "8"}, {Source: "text", Value: `"abc"`}, {Source: "len(text)", Value: "3"}}
	if diff := cmp.Diff(expected, compiled.ExplainCondition(expressiontest.NewEnv(t.Context()))); diff != "" {
		t.Error(diff)
	}
}

func TestLoopStopsOnCancellation(t *testing.T) {
	compiled, err := sample.CompileExpression(`all(1..9999999, all(1..9999999, true))`)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := compiled.Eval(expressiontest.NewEnv(ctx)); !errors.Is(err, context.Canceled) {
		t.Errorf("Eval returned %v, expected context.Canceled", err)
	}
}

func BenchmarkTemplate(b *testing.B) {
	for name, source := range map[string]string{
		"key":        `158${digits(8)}_${MaxInt64 - millis(now())}`,
		"arithmetic": `${let x = n; (x * 31 + 7) % 16 > 3 && x < 9 ? x - 1 : x + 1}`,
		"calls":      `${let x = n; hex(slice(md5(x), 0, 2)) + padLeft(x, 8, "0") + i64(x)}`,
	} {
		compiled, err := sample.CompileTemplate(source)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(name, func(b *testing.B) {
			env, out := expressiontest.NewEnv(b.Context()), []byte(nil)
			for b.Loop() {
				out, _, err = compiled.AppendBytes(env, out[:0])
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
