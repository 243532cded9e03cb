package yamlwrite_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/lang/yamlwrite"
	"github.com/hbrun/hbrun/spec"
)

// syntaxFragments are significant to YAML, to templates or to scalar typing. n is a variable in scope.
var syntaxFragments = append(strings.Fields(`n $n ${n} $${n} {{n}} $ { } [ ] , : # ' " \ \x \x41 - ? & * ! | > % @ ~ << --- ...
	0 007 9.50 1.5 -0 1e3 0x1F true null NULL no 2019-03-01 f:v a . / + = ( ) _ .inf 12:30 12.000 1.0E7 ‘ ’ “ ” é 😀`),
	" ", ": ", " #", "\t", "\n", "\r\n", "\x00", "\xFF", "\u0085", "\u00A0", "\u2028", "\uFEFF", "\uFFFD", strings.Repeat("k", 1100))

func generateData(t *rapid.T) string {
	fragment := rapid.OneOf(rapid.SampledFrom(syntaxFragments), rapid.StringN(0, 3, -1), rapid.Map(rapid.Byte(), func(b byte) string { return string([]byte{b}) }))
	return strings.Join(rapid.SliceOfN(fragment, 0, 4).Draw(t, "fragments"), "")
}

// evaluateNode writes node as the value of a var, then parses, compiles and evaluates it with field n in scope.
func evaluateNode(t *rapid.T, node *yamlwrite.Node, format func(*yamlwrite.Node) string) value.Value {
	document := format(yamlwrite.NewMapping().AddField("vars", yamlwrite.NewMapping().AddField("v", node)))
	scenario, err := spec.ParseScenario("test.yaml", []byte(document))
	if err != nil {
		t.Fatalf("cannot parse %s: %v", document, err)
	}
	var diagnostics spec.Diagnostics
	program := generators.CompileProgram(t.Context(), scenario, generators.Options{}, &diagnostics)
	scope := program.GetGlobalScope().WithField(expression.Variable{Name: "n"})
	scope.CheckUnquotedValue(scenario.Vars[0].Value)
	compiled := scope.CompileValue(scenario.Vars[0].Value)
	if len(diagnostics) > 0 {
		t.Fatalf("cannot compile %s: %v", document, diagnostics)
	}
	actual, err := compiled.Eval(program.NewEnv(t.Context()))
	if err != nil {
		t.Fatalf("cannot evaluate %s: %v", document, err)
	}
	return actual
}

func checkRoundTrip(t *rapid.T, data string) {
	for _, format := range []func(*yamlwrite.Node) string{(*yamlwrite.Node).FormatBlock, (*yamlwrite.Node).FormatFlow} {
		mapping := yamlwrite.NewMapping().AddEntry(yamlwrite.NewText(data), yamlwrite.NewText(data))
		nodes := []*yamlwrite.Node{mapping, yamlwrite.NewText(data)}
		if data == "n" {
			nodes = []*yamlwrite.Node{mapping.QuoteNames(), yamlwrite.NewText(data).QuoteNames()}
		}
		items := evaluateNode(t, yamlwrite.NewList(nodes, func(node *yamlwrite.Node) *yamlwrite.Node { return node }), format).GetItems()
		entry := items[0].GetMap()
		for _, actual := range append([]value.Value{value.NewText(entry.GetNames()[0]), entry.GetValueAt(0)}, items[1:]...) {
			if stored, err := actual.ToText(); err != nil || stored != data {
				t.Fatalf("%s evaluates to %s, expected the bytes %q", format(mapping), actual.FormatWithKind(), data)
			}
		}
	}
}

func TestBytesRoundTripInBlockAndFlowContext(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkRoundTrip(t, rapid.SampledFrom(syntaxFragments).Draw(t, "fragment"))
		for range 10 {
			checkRoundTrip(t, generateData(t))
		}
	})
}

func TestFormatFlowQuotesAndEscapesScalars(t *testing.T) {
	items := value.NewList([]value.Value{value.NewInt(-5), value.NewFloat(1.5), value.NewBool(true), value.Nil, value.NewText("5")})
	for expected, node := range map[string]*yamlwrite.Node{
		`{f:v: a b}`:                   yamlwrite.NewMapping().AddEntry(yamlwrite.NewText("f:v"), yamlwrite.NewText("a b")),
		`{n: ['n', 1, true]}`:          yamlwrite.NewMapping().AddField("n", yamlwrite.NewList([]string{"n", "1", "true"}, yamlwrite.NewSource)).QuoteNames(),
		`'f:'`:                         yamlwrite.NewText("f:"),
		`'a: b'`:                       yamlwrite.NewText("a: b"),
		`alice`:                        yamlwrite.NewText("alice"),
		`007`:                          yamlwrite.NewText("007"),
		`'Zoë''s \x5C'`:                yamlwrite.NewText(`Zoë's \`),
		`\x00\xFF`:                     yamlwrite.NewText([]byte{0, 0xFF}),
		`'$${n} \x24n {\x7Bn}} $5'`:    yamlwrite.NewText("${n} $n {{n}} $5"),
		`cf`:                           yamlwrite.NewText("cf"),
		`'No'`:                         yamlwrite.NewText("No"),
		`1000`:                         yamlwrite.NewText("1000"),
		`'+1'`:                         yamlwrite.NewText("+1"),
		`30d`:                          yamlwrite.NewSource("30d"),
		`'${row}'`:                     yamlwrite.NewSource("${row}"),
		`[-5, 1.5, true, '${nil}', 5]`: yamlwrite.NewValue(items),
	} {
		if actual := node.FormatFlow(); actual != expected {
			t.Errorf("FormatFlow() = %s, expected %s", actual, expected)
		}
	}
}

func TestFormatBlockWritesCommentsAndFlowCollections(t *testing.T) {
	table := yamlwrite.NewMapping().AddField("families", yamlwrite.NewList([]string{"a", "b"}, yamlwrite.NewText).SetFlowStyle())
	actual := yamlwrite.NewMapping().AddEntry(yamlwrite.NewText("t").SetComments([]string{"first\nsteps: []", `a\b`}), table).FormatBlock()
	const expected = "# first\\x0Asteps: []\n# a\\b\nt:\n  families: [a, b]\n"
	if actual != expected {
		t.Errorf("FormatBlock() = %q, expected %q", actual, expected)
	}
}
