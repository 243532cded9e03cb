package spec

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// MaxIncludeDepth is the maximum nesting depth of includes.
const MaxIncludeDepth = 32

// ResolvePath resolves a relative path against the directory of p.File.
func (p Pos) ResolvePath(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(p.File.Path), path)
}

// An includer merges the declarations of included files into the scenario, once per file.
type includer struct {
	reader      *Reader
	root        *Scenario
	diagnostics *Diagnostics
	stack       []includedFile // the files that are being included, outermost first
	included    []includedFile
}

type includedFile struct {
	path string
	info os.FileInfo // nil for text that is not on disk
}

func (r *Reader) newIncluder(root *Scenario, diagnostics *Diagnostics) *includer {
	top := includedFile{path: root.File.Path}
	if len(root.Include) > 0 {
		top.info, _ = os.Stat(top.path)
	}
	return &includer{reader: r, root: root, diagnostics: diagnostics, stack: []includedFile{top}}
}

func (in *includer) includeFiles(scenario *Scenario) {
	for _, name := range scenario.Include {
		if diagnostic := in.includeFile(name); diagnostic != nil {
			in.diagnostics.Add(diagnostic)
			in.root.Incomplete = true
		}
	}
}

func (in *includer) includeFile(name *Name) *Diagnostic {
	path := name.ResolvePath(name.Text)
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a regular file")
	}
	if err != nil {
		return name.NewDiagnostic("cannot include %s: %v", path, unwrapPathError(err))
	}
	isSameFile := func(other includedFile) bool { return os.SameFile(info, other.info) }
	if first := slices.IndexFunc(in.stack, isSameFile); first >= 0 {
		var cycle []string
		for _, file := range in.stack[first:] {
			cycle = append(cycle, file.path)
		}
		return name.NewDiagnostic("include cycle: %s", strings.Join(append(cycle, path), " -> "))
	}
	if slices.ContainsFunc(in.included, isSameFile) {
		return nil
	}
	if len(in.stack) > MaxIncludeDepth {
		return name.NewDiagnostic("includes nest deeper than the limit of %d", MaxIncludeDepth)
	}
	parsed := in.reader.readLibrary(path)
	if parsed.readErr != nil {
		return name.NewDiagnostic("cannot include %s: %v", path, parsed.readErr)
	}
	file := includedFile{path: path, info: info}
	in.included = append(in.included, file)
	for _, diagnostic := range parsed.diagnostics {
		in.diagnostics.Add(diagnostic)
	}
	library := parsed.scenario
	if library == nil {
		in.root.Incomplete = true
		return nil
	}
	in.root.Incomplete = in.root.Incomplete || library.Incomplete
	in.mergeDeclarations(library)
	in.stack = append(in.stack, file)
	in.includeFiles(library)
	in.stack = in.stack[:len(in.stack)-1]
	return nil
}

func (in *includer) mergeDeclarations(library *Scenario) {
	// A var of an including file overrides the included var of the same name.
	overridden := map[string]bool{}
	for _, existing := range in.root.Vars {
		overridden[existing.Name.Text] = slices.ContainsFunc(in.stack, func(file includedFile) bool { return file.path == existing.Name.File.Path })
	}
	vars := slices.DeleteFunc(slices.Clone(library.Vars), func(imported Entry[*Value]) bool { return overridden[imported.Name.Text] })
	in.mergeNamed("var", &in.root.Vars, vars)
	in.mergeNamed("function", &in.root.Functions, library.Functions)
	in.mergeNamed("table", &in.root.Tables, library.Tables)
	in.mergeNamed("dataset", &in.root.Data, library.Data)
	in.mergeNamed("op", &in.root.Ops, library.Ops)
}

func (in *includer) mergeNamed[T any](kind string, destination *Named[T], imported Named[T]) {
	declared := make(map[string]Pos, len(*destination))
	for _, entry := range *destination {
		declared[entry.Name.Text] = entry.Name.Pos
	}
	for _, entry := range imported {
		if other, exists := declared[entry.Name.Text]; exists {
			in.diagnostics.Add(other.NewDiagnostic("the %s %q is also declared at %s", kind, entry.Name.Text, entry.Name.Pos))
		} else {
			*destination = append(*destination, entry)
		}
	}
}
