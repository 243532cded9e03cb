package spec_test

import (
	"errors"
	"fmt"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/spec"
)

func compileScenario(t *testing.T, path string, text []byte) spec.Diagnostics {
	scenario, err := spec.ParseScenario(path, text)
	diagnostics, _ := errors.AsType[spec.Diagnostics](err)
	if scenario != nil {
		_, compileErrors := executor.CompilePlan(t.Context(), scenario, executor.Options{AllowExec: true})
		diagnostics = append(diagnostics, compileErrors...)
	}
	return diagnostics.SortUnique()
}

func visitValues(node *yaml.Node, visit func(*yaml.Node)) {
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode || i%2 == 1 {
			visit(child)
			visitValues(child, visit)
		}
	}
}

// cascadingErrors has the positions at which an invalid value causes a second diagnostic, with the reason.
var cascadingErrors = map[string]string{
	"4:13": "the function loses its argument", "4:14": "the function loses its argument",
	"20:25": "an invalid step binds no name", "20:26": "an invalid step binds no name", "35:37": "an invalid step binds no name",
	"22:3": "no step is left that could write the file", "25:41": "version needs columns",
}

// The test also verifies that the compiler accepts a partial syntax tree and values of any kind.
func TestOneInvalidValueYieldsOneDiagnostic(t *testing.T) {
	const path = "testdata/lib/everything.yaml"
	text := []byte(readTextFile(t, path))
	var root yaml.Node
	if diagnostics := compileScenario(t, path, text); len(diagnostics) > 0 || yaml.Unmarshal(text, &root) != nil {
		t.Fatal(diagnostics)
	}
	invalidNode := yaml.Node{Kind: yaml.ScalarNode, Tag: "!x", Value: "x"}
	replacements := []yaml.Node{{Kind: yaml.SequenceNode}, {Kind: yaml.MappingNode}, {Kind: yaml.ScalarNode, Value: "${nil}"}}
	visitValues(root.Content[0], func(node *yaml.Node) {
		original := *node
		compileWith := func(replacement yaml.Node) spec.Diagnostics {
			*node = replacement
			defer func() { *node = original }()
			modified, err := yaml.Marshal(&root)
			if err != nil {
				t.Fatal(err)
			}
			return compileScenario(t, path, modified)
		}
		location := fmt.Sprint(original.Line, ":", original.Column)
		if diagnostics := compileWith(invalidNode); len(diagnostics) != 1 && (len(diagnostics) != 2 || cascadingErrors[location] == "") {
			t.Errorf("an invalid value at %s yields %d diagnostics, expected 1:\n%v", location, len(diagnostics), diagnostics)
		}
		for _, shape := range replacements {
			_ = compileWith(shape) // may be valid, but must not panic
		}
	})
}
