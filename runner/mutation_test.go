package runner_test

import (
	"context"
	"iter"
	"os"
	"path/filepath"
	"testing"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/hbrun/hbrun/runner"
)

// iterateNodes yields every descendant of parent, including keys.
func iterateNodes(parent *yaml.Node) iter.Seq[*yaml.Node] {
	return func(yield func(*yaml.Node) bool) {
		for _, child := range parent.Content {
			if !yield(child) {
				return
			}
			for node := range iterateNodes(child) {
				if !yield(node) {
					return
				}
			}
		}
	}
}

// A scenario with an error is still compiled to find further errors, so the compiler must tolerate
// missing nodes. This test replaces every node with each kind of invalid value.
func TestMutatedScenariosNeverAbort(t *testing.T) {
	var replacements yaml.Node
	if err := yaml.Unmarshal([]byte(`[null, [], {}, oops, '${nil}', '${', -1, [[1], null], {oops: null}]`), &replacements); err != nil {
		t.Fatal(err)
	}
	for _, path := range mustSucceed(filepath.Glob("testdata/mutation/*.yaml"))(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			var document yaml.Node
			source := mustSucceed(os.ReadFile(path))(t)
			if err := yaml.Unmarshal(source, &document); err != nil {
				t.Fatal(err)
			}
			path := filepath.Join(t.TempDir(), "a.yaml")
			assertResult(t, mustSucceed(runner.RunSource(t.Context(), runner.Options{}, path, source))(t), runner.Passed, "")
			for node := range iterateNodes(&document) {
				original := *node
				for _, replacement := range replacements.Content[0].Content {
					*node = *replacement
					assertNotAborted(t, path, mustSucceed(yaml.Marshal(&document))(t))
				}
				*node = original
			}
		})
	}
}

func assertNotAborted(t *testing.T, path string, source []byte) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	scenario := mustSucceed(runner.RunSource(ctx, runner.Options{}, path, source))(t)
	if text := formatResult(scenario); scenario.Status == runner.Aborted && !containsPhrases(text, "does not support") {
		t.Errorf("%s\n%s", source, text)
	}
}
