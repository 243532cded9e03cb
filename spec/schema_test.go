package spec_test

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/hbrun/hbrun/spec"
)

func compileSchema(t *testing.T) *jsonschema.Schema {
	text, err := spec.GenerateJSONSchema()
	if err != nil {
		t.Fatal(err)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("hbrun.json", document); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("hbrun.json")
}

// validateDocument reads YAML as an editor does: scalars by YAML's own rules, but keys and dates as text.
func validateDocument(t *testing.T, schema *jsonschema.Schema, text string) error {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil {
		t.Fatal(err)
	}
	retagAsJSON(&root)
	var document any
	if err := root.Decode(&document); err != nil {
		t.Fatal(err)
	}
	return schema.Validate(document)
}

func retagAsJSON(node *yaml.Node) {
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0 && child.Tag != "!!merge"
		if child.Kind == yaml.ScalarNode && (isKey || child.Tag == "!!timestamp" || child.Value == ".inf") {
			child.Tag = "!!str"
		}
		retagAsJSON(child)
	}
}

func TestBundledScenariosMatchJSONSchema(t *testing.T) {
	schema := compileSchema(t)
	for _, directory := range []string{"../scenarios", "../examples", "../testdata/recorded", "../testdata/regressions", "testdata/ok", "testdata/lib"} {
		found := 0
		err := filepath.WalkDir(directory, func(path string, _ fs.DirEntry, err error) error {
			if filepath.Ext(path) == ".yaml" {
				found++
				if err := validateDocument(t, schema, readTextFile(t, path)); err != nil {
					t.Errorf("%s: %v", path, err)
				}
			}
			return err
		})
		if err != nil || found == 0 {
			t.Errorf("%s has %d scenarios: %v", directory, found, err)
		}
	}
}

func TestSchemaAndParserRejectMisspelledKeys(t *testing.T) {
	schema := compileSchema(t)
	// Each text is valid without the _X suffix.
	for _, text := range []string{
		"seed_X: 1",
		"functions: {f: {args_X: [a], return: 1}}",
		"tables: {t: {rowkey_X: a}}",
		"tables: {t: {families: {f: {ttl_X: 1s}}}}",
		"tables: {t: {splits: {hex_X: 4}}}",
		"data: {d: {from: {repeat_X: 1}}}",
		"data: {d: {scan: {table: t, limit_X: 1}}}",
		"ops: {o: {steps: [{flush_X: t}]}}",
		"steps: [{steps: [{flush: t, name_X: a}]}]",
		"steps: [{put: {table: t, check: {absent_X: true}}}]",
		"steps: [{get: {table: t, row: r}, expect: {count_X: 1}}]",
		"steps: [{get: {table: t, row: r}, expect: {records: {where_X: true}}}]",
		"steps: [{workload: {mix: {a: {flush: t, weight_X: 1}}}}]",
	} {
		for text, expectValid := range map[string]bool{text: false, strings.ReplaceAll(text, "_X", ""): true} {
			_, parseErr := spec.ParseScenario("f.yaml", []byte(text))
			if schemaErr := validateDocument(t, schema, text); (schemaErr == nil) != expectValid || (parseErr == nil) != expectValid {
				t.Errorf("%s: schema error is %v and parser error is %v, expected valid=%t", text, schemaErr, parseErr, expectValid)
			}
		}
	}
}
