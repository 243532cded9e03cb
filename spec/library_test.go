package spec

import (
	"os"
	"testing"
)

func TestReaderSharesLibrariesWithoutLeakingOverrides(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"library.yaml":    "vars: {a: 1, b: 2}\ndata: {d: [1]}",
		"overriding.yaml": "include: [library.yaml]\nvars: {a: 3}",
		"plain.yaml":      "include: [library.yaml]",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var reader Reader
	overriding, overridingErr := reader.ReadFile("overriding.yaml")
	plain, plainErr := reader.ReadFile("plain.yaml")
	if overridingErr != nil || plainErr != nil {
		t.Fatal(overridingErr, plainErr)
	}
	if overriding.Data[0].Value != plain.Data[0].Value {
		t.Error("the library was parsed twice")
	}
	if actual, _ := plain.Vars.FindValue("a"); actual == nil || actual.Scalar.Text != "1" {
		t.Errorf("the var a is %v in plain.yaml, expected the library's value 1", actual)
	}
}
