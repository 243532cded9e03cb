package runner

import (
	"context"
	"slices"

	"github.com/hbrun/hbrun/internal/executor"
)

// Checked is the result of Check for one file.
type Checked struct {
	File string
	// Problems have the status Invalid for an error. A warning is Passed, or Failed with Options.Strict.
	Problems []Problem
}

// Check validates scenario files and libraries without executing them. It uses only the options
// Vars, Seed, AllowExport, Timeout and Strict, and accepts steps that need AllowExec or AllowWrites.
func Check(ctx context.Context, options Options, paths ...string) ([]Checked, error) {
	files, err := readFiles(paths)
	if err != nil {
		return nil, err
	}
	if err := executor.CheckVars(files, options.Vars); err != nil {
		return nil, err
	}
	options.AllowExec, options.AllowWrites = true, true
	libraryProblems := checkLibraries(files, paths)
	results := make([]Checked, len(files))
	for i, file := range files {
		plan, problems := options.compilePlan(ctx, file, nil)
		if plan != nil {
			for _, warning := range plan.Warnings.SortUnique() {
				problems = append(problems, convertWarning(warning))
			}
		}
		if problem, found := libraryProblems[file.Path]; found {
			problems = append(problems, problem)
		}
		if options.Strict {
			promoteWarnings(problems)
		}
		results[i] = Checked{File: file.Path, Problems: problems}
	}
	return results, nil
}

// checkLibraries returns, by path, the problem of each library that no scenario includes. A library
// that is itself in paths may be included by a scenario outside them, so it gets at most a warning.
func checkLibraries(files []executor.File, paths []string) map[string]Problem {
	problems := map[string]Problem{}
	files = slices.Clone(files)
	for _, library := range rejectMalformedLibraries(files) {
		if slices.Contains(paths, library.Path) {
			problems[library.Path] = convertWarning(library.Diagnostics[0])
		} else {
			problems[library.Path] = executor.ConvertDiagnostic(library.Diagnostics[0])
		}
	}
	for _, library := range listReportableLibraries(files) {
		if !slices.Contains(paths, library.Path) {
			problems[library.Path] = newUnusedLibraryWarning(library)
		}
	}
	return problems
}
