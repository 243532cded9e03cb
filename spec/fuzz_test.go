package spec_test

import (
	"context"
	"errors"
	"regexp"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/spec"
)

// fileReferencePattern prevents the fuzzer from reading arbitrary paths.
var fileReferencePattern = regexp.MustCompile(`\b(include|file)\b`)

// FuzzScenario verifies that no input makes the parser or the compiler panic, and that each diagnostic has a
// position inside the file.
func FuzzScenario(f *testing.F) {
	for _, path := range globFiles(f, "testdata/ok/*.yaml", "testdata/err/*.yaml", "../scenarios/pitfalls/*.yaml") {
		f.Add([]byte(readTextFile(f, path)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if fileReferencePattern.Match(data) {
			return
		}
		scenario, err := spec.ParseScenario(t.Name()+"/fuzz.yaml", data)
		diagnostics, isDiagnostics := errors.AsType[spec.Diagnostics](err)
		if err != nil && !isDiagnostics || err == nil && scenario == nil {
			t.Fatalf("ParseScenario returned %v and the error %v", scenario, err)
		}
		if scenario != nil {
			ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
			defer cancel()
			_, compileErrors := executor.CompilePlan(ctx, scenario, executor.Options{})
			diagnostics = append(diagnostics, compileErrors...)
		}
		for _, diagnostic := range diagnostics.SortUnique() {
			if pos := diagnostic.Pos; diagnostic.Message == "" || pos.Line > pos.File.PosAt(len(pos.File.Text)).Line {
				t.Errorf("%v is empty or lies past the end of the file", diagnostic)
			}
			executor.ConvertDiagnostic(diagnostic)
		}
	})
}
