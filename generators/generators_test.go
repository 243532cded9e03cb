package generators

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

type fataler interface{ Fatal(...any) }

func compileSource(source string) (*Program, *spec.Scenario, spec.Diagnostics, error) {
	scenario, err := spec.ParseScenario("case.yaml", []byte(source))
	if err != nil {
		return nil, nil, nil, err
	}
	var diagnostics spec.Diagnostics
	program := CompileProgram(context.Background(), scenario, Options{}, &diagnostics)
	return program, scenario, diagnostics, nil
}

func mustCompile(t fataler, source string) (*Program, *spec.Scenario) {
	program, scenario, diagnostics, err := compileSource(source)
	if err != nil || len(diagnostics) > 0 {
		t.Fatal(source, err, diagnostics)
	}
	return program, scenario
}

// collectColumn returns the values of one field of the dataset d.
func collectColumn(t *testing.T, source, field string) (values []string) {
	t.Helper()
	program, _ := mustCompile(t, source)
	err := program.names["d"].dataset.source.StreamItems(program.NewEnv(t.Context()), func(batch Batch) error {
		for i := range batch.Count {
			values = append(values, batch.GetRecord(i)[batch.Shape.FindIndex(field)].String())
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return values
}

const randomField = "x: '${randInt(0, MaxInt64)} ${fake(\"name\")}'"

func TestRandomValueDependsOnlyOnSeedPathAndIndex(t *testing.T) {
	const plain = "data: {d: {repeat: 3000, fields: {" + randomField + "}}}"
	expected := collectColumn(t, plain, "x")
	if len(removeDuplicates(expected)) != 3000 {
		t.Fatal("the records share values")
	}
	for description, source := range map[string]string{
		"a field before it": strings.Replace(plain, "x:", "w: '${digits(9)}', x:", 1),
		"a field after it":  strings.Replace(plain, "}}}", ", y: '${letters(3)}'}}}", 1),
		"another dataset":   strings.Replace(plain, "d:", "c: {fields: {"+randomField+"}}, d:", 1),
		"a random where":    strings.Replace(plain, "}}}", "}, where: 'randInt(0, 1) < 2 && x != \"\"'}}", 1),
		"no duplicate":      strings.Replace(plain, "}}}", "}, unique: [x]}}", 1),
		"materialization":   plain + "\nvars: {n: '${len(d)}'}",
		"the default seed":  plain + "\nseed: 1",
	} {
		if !slices.Equal(collectColumn(t, source, "x"), expected) {
			t.Errorf("%s changes the values", description)
		}
	}
	if actual := collectColumn(t, strings.Replace(plain, "}}}", "}, where: i >= 2000}}", 1), "x"); !slices.Equal(actual, expected[2000:]) {
		t.Error("a record's position is counted after where")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	if !slices.Equal(collectColumn(t, plain, "x"), expected) {
		t.Error("more cores change the values")
	}
	for description, other := range map[string][]string{
		"another seed": collectColumn(t, plain+"\nseed: 2", "x"),
		"another name": collectColumn(t, strings.Replace(plain, "x:", "y:", 1), "y"),
	} {
		if len(removeDuplicates(append(other, expected...))) != 6000 {
			t.Errorf("%s shares values", description)
		}
	}
}

func TestAddingFieldDoesNotChangeUniqueRetries(t *testing.T) {
	const nearlyExhausted = "data: {d: {repeat: 900, fields: {x: '${digits(3)}'}, unique: [x]}}"
	expected := collectColumn(t, nearlyExhausted, "x")
	if len(removeDuplicates(expected)) != 900 || !slices.Equal(collectColumn(t, strings.Replace(nearlyExhausted, "x:", "w: '${digits(9)}', x:", 1), "x"), expected) {
		t.Error("the values are not unique, or not the same")
	}
}

func TestBuildKeyFromMapping(t *testing.T) {
	program, _ := mustCompile(t, `tables: {t: {families: [f], fields: {salt: '${len(user)}'}, rowkey: '${salt}-${user}/${day}${slot}!'}}`)
	for _, test := range []struct{ description, fields, expected string }{
		{"the salt is computed", "user=ann day=5 slot=6", "3-ann/56! complete"},
		{"the salt is specified", "salt=9 user=ann day=5 slot=6", "9-ann/56! complete"},
		{"the text before the first missing field belongs to the key", "user=ann", "3-ann/ partial"},
		{"a salt alone is a prefix", "salt=1", "1- partial"},
		{"a missing middle field is rejected", "user=ann slot=6", `needs "day" before it`},
		{"an unknown field is rejected", "usr=ann", `did you mean "user"`},
	} {
		var fields value.MapBuilder
		for pair := range strings.FieldsSeq(test.fields) {
			name, text, _ := strings.Cut(pair, "=")
			fields.SetValue(name, value.NewText(text))
		}
		key, err := program.Tables[0].BuildKey(program.NewEnv(t.Context()), fields.BuildValue(), true)
		if actual := fmt.Sprintf("%s %s %v", key.Bytes, map[bool]string{true: "partial", false: "complete"}[key.Partial], err); !strings.Contains(actual, test.expected) {
			t.Errorf("%s: actual %s, expected %s", test.description, actual, test.expected)
		}
	}
}

func TestSchemaIsEvaluatedAtCompileTime(t *testing.T) {
	program, _ := mustCompile(t, `
vars: {keep: 3}
tables:
  t:
    families: {g: {}, f: {versions: '${keep}', ttl: 7d, compression: gz}}
    rowkey: ${uint(salt, 1)}${id}
    splits: {for: {salt: [2, 1]}}`)
	schema := program.Tables[0].Schema
	f := schema.Families[0]
	if actual := fmt.Sprintf("%s %d %d %s %x", f.Name, f.Versions, f.TTLSeconds, f.Compression, schema.Splits); actual != "f 3 604800 GZ [01 02]" || schema.Ownership != hbase.Private {
		t.Errorf("schema is %s with ownership %v, expected f 3 604800 GZ [01 02] and private", actual, schema.Ownership)
	}
}

func TestInvalidDeclarationsAreReported(t *testing.T) {
	for source, expected := range map[string]string{
		"tables: {t: {rowkey: a}}":                                                  "needs families",
		"tables: {t: {families: [f, f]}}":                                           "repeated family",
		"tables: {t: {families: {f: {ttl: 1500ms}}}}":                               "whole number of seconds",
		"tables: {t: {families: {f: {versions: many}}}}":                            "expected a 32-bit integer",
		"tables: {t: {families: [f], splits: [a, \\x61]}}":                          "specified twice",
		"tables: {t: {families: [f], splits: ['']}}":                                "split key that is empty",
		"tables: {t: {families: [f], splits: {hex: 0}}}":                            "number of regions",
		"tables: {t: {families: [f], exact_name: true, existing: true}}":            "choose one",
		"tables: {t: {families: [f], cells: {'g:a': 1}}}":                           `no family "g"`,
		"tables: {t: {families: [f], cells: {f: 1}}}":                               "family:qualifier",
		"tables: {t: {families: [f], rowkey: '${digits(3)}'}}":                      "a table's templates",
		"tables: {t: {families: [f], timestamp: '${now()}'}}":                       "a table's templates",
		"tables: {t: {rowkey: '${f()}'}}\nfunctions: {f: {return: '${digits(1)}'}}": "a table's templates",
		"vars: {a: '${b}', b: '${a}'}":                                              "a -> b -> a",
		"vars: {a: 1}\ndata: {a: []}":                                               "also a var",
		"functions: {f: {args: [x, x], return: 1}}":                                 "repeated argument",
		"data: {d: {fields: {key: 1}, unique: [kye]}}":                              `unknown field "kye"`,
		"data: {d: {file: a.csv, types: {n: integer}}}":                             `unknown type "integer"`,
		"tables: {t: {families: [f], cells: {'f:a': 1, 'f:\\x61': 2}}}":             "repeated",
		"seed: 1.5":       "64-bit integer",
		"timezone: Local": "unknown time zone",
	} {
		if _, _, diagnostics, err := compileSource(source); !strings.Contains(fmt.Sprint(diagnostics, err), expected) {
			t.Errorf("%s: actual %v %v, expected %q", source, diagnostics, err, expected)
		}
	}
}
