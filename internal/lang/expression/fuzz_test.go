package expression_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/lang/functions"
	"github.com/hbrun/hbrun/internal/testutil/expressiontest"
	"github.com/hbrun/hbrun/spec"
)

// FuzzTemplate checks that no template panics, that every error has a position, and that AppendBytes agrees with Eval.
func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{
		`a\xFF$${b}${n}`, `${1 < n <= 9 ? "\xFF" : b"\377"}`, `${let x = -9223372036854775808; x + n /* ' */}`,
		`${filter(1..9, # % 2 == 0) | map(# * n) | reduce(#acc + #, 0)}`, `${user?.tags[-1] ?? $env["n"]}`,
		`${date("2019-03-01").Add(duration("1d")).Year()}`, `${text[1:] matches "^b" && "a" in user}`, `${twice(n) ** 2 // note}`,
		`${fake("generate", "{number:1,9}-##")}`, `${formatTime(now(), "yyyy-MM-dd'T'HH")}`, `${if n > 1 { {a: [1.5]} } else { nil }}`,
		`${groupBy(sortBy([user], .name, "desc"), .name)}`,
	} {
		f.Add(seed)
	}
	for _, name := range functions.ListNames() {
		f.Add("${" + name + "(text, n)}${" + name + "([1, 2])}")
	}
	f.Fuzz(func(t *testing.T, source string) {
		// These would end the scalar, and what follows would be read as the scenario.
		if strings.ContainsAny(source, "\r\u2028\u2029") {
			t.Skip()
		}
		compiled, err := sample.CompileTemplate(source)
		if err != nil {
			return
		}
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		v, err := compiled.Eval(expressiontest.NewEnv(ctx))
		if diagnostic, hasPosition := errors.AsType[*spec.Diagnostic](err); ctx.Err() == nil && err != nil && (!hasPosition || diagnostic.Pos.Line < 3) {
			t.Fatalf("the error %v has no position in the template", err)
		}
		expected, textErr := v.ToText()
		if err != nil || textErr != nil {
			_ = v.String()
			return
		}
		if actual, _, err := compiled.AppendBytes(expressiontest.NewEnv(ctx), nil); ctx.Err() == nil && (err != nil || string(actual) != expected) {
			t.Fatalf("AppendBytes = %q, %v; expected the result of Eval, %q", actual, err, expected)
		}
	})
}
