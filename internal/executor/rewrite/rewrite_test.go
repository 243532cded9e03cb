package rewrite_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/executor/rewrite"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// newUpdate writes a scenario whose var v has the source oldSource, and returns an update of v to actual.
func newUpdate(t *testing.T, oldSource string, actual value.Value) rewrite.Update {
	t.Helper()
	path := filepath.Join(t.TempDir(), "scenario.yaml")
	if err := os.WriteFile(path, []byte("vars:\n  v: "+oldSource+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	scenario, err := spec.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return rewrite.Update{Old: scenario.Vars[0].Value, Actual: actual}
}

func newTextMapping(keysAndValues ...string) value.Value {
	var mapping value.MapBuilder
	for i := 0; i < len(keysAndValues); i += 2 {
		mapping.SetValue(keysAndValues[i], value.NewText(keysAndValues[i+1]))
	}
	return mapping.BuildValue()
}

func TestFormatChangeShowsFirstDifference(t *testing.T) {
	repeatX := func(count int) string { return strings.Repeat("x", count) }
	for _, testCase := range []struct {
		oldSource                string
		actual                   value.Value
		expectedOld, expectedNew string
	}{
		{"3", value.NewInt(4), "3", "4"},
		{"[a, 1]", value.Nil, "[a, 1]", "'${nil}'"},
		{"\n    a: 1 # comment\n    b: x", newTextMapping("a", "1", "b", "\n"), "{a: 1, b: x}", `{a: 1, b: \x0A}`},
		{repeatX(300) + "a", value.NewText(repeatX(300) + "b" + repeatX(300)), "..." + repeatX(40) + "a", "..." + repeatX(40) + "b" + repeatX(79) + "..."},
	} {
		actualOld, actualNew := newUpdate(t, testCase.oldSource, testCase.actual).FormatChange()
		if actualOld != testCase.expectedOld || actualNew != testCase.expectedNew {
			t.Errorf("FormatChange() = %s, %s, expected %s, %s", actualOld, actualNew, testCase.expectedOld, testCase.expectedNew)
		}
	}
	if actualOld, actualNew := (rewrite.Update{Actual: value.NewInt(1)}).FormatChange(); actualOld != "" || actualNew != "1" {
		t.Errorf(`FormatChange() without Old = %q, %q, expected "", "1"`, actualOld, actualNew)
	}
}

// YAML writes a key of more than 128 bytes as "? key", with the value on the next line.
func TestApplyUpdatesEditsMappingsWithLongKeys(t *testing.T) {
	longKey := strings.Repeat("k", 2000)
	longEntry := "\n    ? '" + longKey + "'\n    : '2'"
	for _, oldSource := range []string{"{a: 1}", "\n    a: 1", "\n    a: 1" + longEntry, longEntry + "\n    a: 1"} {
		for _, expected := range []value.Value{newTextMapping("a", "1", longKey, "3"), newTextMapping(longKey, "3"), newTextMapping("b", "4")} {
			update := newUpdate(t, oldSource, expected)
			if err := rewrite.ApplyUpdates(update.Old.File, []rewrite.Update{update}); err != nil {
				t.Fatalf("update of %.40q to %s: %v", oldSource, expected, err)
			}
			scenario, err := spec.ReadFile(update.Old.File.Path)
			if err != nil {
				t.Fatal(err)
			}
			var keysAndValues []string
			for _, pair := range scenario.Vars[0].Value.Mapping {
				keysAndValues = append(keysAndValues, pair.Key.Text, pair.Value.Scalar.Text)
			}
			if actual := newTextMapping(keysAndValues...); actual.String() != expected.String() {
				t.Errorf("update of %.40q wrote %s, expected %s", oldSource, actual, expected)
			}
		}
	}
}
