package executor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/support/panics"
	"github.com/hbrun/hbrun/internal/support/suggest"
	"github.com/hbrun/hbrun/spec"
)

// A File is a scenario file, as far as it could be parsed.
type File struct {
	Path string
	// Scenario is nil if nothing could be parsed.
	Scenario    *spec.Scenario
	Diagnostics spec.Diagnostics
}

// NewFile takes the results of spec.ReadFile or spec.ParseScenario.
func NewFile(path string, scenario *spec.Scenario, err error) File {
	diagnostics, _ := errors.AsType[spec.Diagnostics](err)
	return File{Path: path, Scenario: scenario, Diagnostics: diagnostics}
}

// IsLibrary is false for a file with errors, whose steps key may be misspelled.
func (f File) IsLibrary() bool { return len(f.Diagnostics) == 0 && f.Scenario.IsLibrary() }

// GetName returns the scenario's name, or else the file's stem.
func (f File) GetName() string {
	if f.Scenario == nil {
		return GetFileStem(f.Path)
	}
	return GetScenarioName(f.Scenario)
}

// GetPos returns the position of the file, without a line.
func (f File) GetPos() spec.Pos { return spec.Pos{File: &spec.File{Path: f.Path}} }

// CompilePlan finds all of the file's errors. The plan is nil if nothing could be parsed.
func (f File) CompilePlan(ctx context.Context, options Options) (plan *Plan, problems []result.Problem) {
	var compileErrors spec.Diagnostics
	err := func() (err error) {
		defer panics.RecoverError(&err)
		if f.Scenario != nil {
			plan, compileErrors = CompilePlan(ctx, f.Scenario, options)
		}
		return context.Cause(ctx)
	}()
	for _, diagnostic := range slices.Concat(f.Diagnostics, compileErrors).SortUnique() {
		problems = append(problems, ConvertDiagnostic(diagnostic))
	}
	if err != nil {
		problems = append(problems, ConvertError(f.GetPos(), err))
	}
	return plan, problems
}

// CheckVars rejects a var that no file declares.
func CheckVars(files []File, vars map[string]string) error {
	return CheckDeclared(files, "--var", slices.Sorted(maps.Keys(vars)), func(s *spec.Scenario) []string { return s.Vars.ListNames() })
}

// CheckDeclared rejects a name that no file declares, because a flag with that name would have
// no effect.
func CheckDeclared(files []File, kind string, names []string, listDeclared func(*spec.Scenario) []string) error {
	var declared []string
	for _, f := range files {
		if len(f.Diagnostics) > 0 {
			return nil // it may be declared in a part that could not be parsed
		}
		declared = append(declared, listDeclared(f.Scenario)...)
	}
	for _, name := range names {
		if !slices.Contains(declared, name) {
			slices.Sort(declared)
			return fmt.Errorf("unknown %s %q: %s", kind, name, suggest.FormatHintOr(name, slices.Compact(declared), "no scenario declares it"))
		}
	}
	return nil
}

// GetScenarioName returns the scenario's name, or else its file's stem.
func GetScenarioName(scenario *spec.Scenario) string {
	if scenario.Name != nil {
		return scenario.Name.Text
	}
	return GetFileStem(scenario.File.Path)
}

// GetFileStem returns a file's name without its directory and extension.
func GetFileStem(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}
