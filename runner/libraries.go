package runner

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/support/suggest"
	"github.com/hbrun/hbrun/spec"
)

// rejectMalformedLibraries adds an error to each unused library that is empty or has a misplaced
// steps key, and returns those files. They are no longer libraries, so a run reports them as invalid.
func rejectMalformedLibraries(files []executor.File) (rejected []executor.File) {
	for _, index := range findUnusedLibraries(files) {
		if diagnostic := diagnoseMissingSteps(files[index].Scenario); diagnostic != nil {
			files[index].Diagnostics.Add(diagnostic)
			rejected = append(rejected, files[index])
		}
	}
	return rejected
}

// listReportableLibraries returns the unused libraries. It returns none if a file could not be
// parsed, because that file may include them.
func listReportableLibraries(files []executor.File) (libraries []executor.File) {
	if slices.ContainsFunc(files, func(file executor.File) bool { return file.Scenario == nil }) {
		return nil
	}
	for _, index := range findUnusedLibraries(files) {
		libraries = append(libraries, files[index])
	}
	return libraries
}

func newUnusedLibraryWarning(library executor.File) Problem {
	return convertWarning(library.GetPos().NewDiagnostic("%s never runs: it has no steps, and no scenario includes it", library.Path).
		WithHint("add steps, include the file from a scenario, or move it out of the suite"))
}

// findUnusedLibraries returns the indexes of the libraries that no scenario in files includes,
// directly or indirectly.
func findUnusedLibraries(files []executor.File) (indexes []int) {
	if !slices.ContainsFunc(files, executor.File.IsLibrary) {
		return nil
	}
	included := map[string]bool{}
	for _, file := range files {
		if !file.IsLibrary() {
			collectIncludes(file.Scenario, included)
		}
	}
	for index, file := range files {
		if file.IsLibrary() && !included[resolveCanonicalPath(file.Path)] {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// collectIncludes adds the canonical path of each file that scenario includes, transitively. It
// reads the files again, because an intermediate library may be outside the suite.
func collectIncludes(scenario *spec.Scenario, included map[string]bool) {
	if scenario == nil {
		return
	}
	for _, name := range scenario.Include {
		path := name.ResolvePath(name.Text)
		canonicalPath := resolveCanonicalPath(path)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !included[canonicalPath] {
			included[canonicalPath] = true
			library, _ := spec.ReadFile(path) // the including scenario reports the errors
			collectIncludes(library, included)
		}
	}
}

func resolveCanonicalPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// diagnoseMissingSteps returns an error if library was evidently meant to be a scenario, or else nil.
func diagnoseMissingSteps(library *spec.Scenario) *spec.Diagnostic {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(library.File.Text), &document); err == nil {
		if key, parentPath := findMisplacedSteps(&document, nil); key != nil {
			return spec.Pos{File: library.File, Line: key.Line, Column: key.Column}.
				NewDiagnostic("%q is indented under %q, so this file has no steps and never runs", key.Value, strings.Join(parentPath, ".")).
				WithHint(`write "steps:" without indentation; if the file is a library, include it from a scenario`)
		}
	}
	if len(library.Include)+len(library.Vars)+len(library.Functions)+len(library.Tables)+len(library.Data)+len(library.Ops) == 0 {
		return spec.Pos{File: library.File}.NewDiagnostic("%s is empty: it has no steps and no declarations, so it never runs", library.File.Path).
			WithHint("add steps, or delete the file")
	}
	return nil
}

// stepsInBlockScalar matches a steps key and the start of its list.
var stepsInBlockScalar = regexp.MustCompile(`(?im)^ *(steps):(\s|#.*)*[-\[]`)

// findMisplacedSteps returns the first steps key below node that does not belong to an op, and the
// key path of its parent. The parameter path is the key path of node.
func findMisplacedSteps(node *yaml.Node, path []string) (key *yaml.Node, parentPath []string) {
	if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		if match := stepsInBlockScalar.FindStringSubmatch(node.Value); match != nil {
			return &yaml.Node{Value: match[1], Line: node.Line, Column: node.Column}, path
		}
	}
	for i, child := range node.Content {
		childPath := path
		if node.Kind == yaml.MappingNode {
			if i%2 == 0 {
				continue
			}
			name := node.Content[i-1]
			if len(path) == 2 && path[0] == "ops" && name.Value == "steps" {
				continue
			}
			if len(path) > 0 && !slices.Equal(path, []string{"ops"}) && isStepsEntry(name.Value, child) {
				return name, path
			}
			childPath = append(slices.Clip(path), name.Value)
		}
		if key, parentPath := findMisplacedSteps(child, childPath); key != nil {
			return key, parentPath
		}
	}
	return nil, nil
}

// isStepsEntry distinguishes a list of steps from data with a similar name, such as the var
// "steps: 3" or the dataset "stops".
func isStepsEntry(name string, value *yaml.Node) bool {
	if suggest.FindNearest(name, []string{"steps"}) == "" {
		return false
	}
	if value.Kind == yaml.AliasNode {
		value = value.Alias
	}
	isMapping := func(node *yaml.Node) bool { return node.Kind == yaml.MappingNode }
	isListOfMappings := value.Kind == yaml.SequenceNode && (len(value.Content) == 0 || slices.ContainsFunc(value.Content, isMapping))
	if strings.EqualFold(name, "steps") && (isListOfMappings || value.Tag == "!!null") {
		return true
	}
	items := value.Content
	if isMapping(value) {
		items = []*yaml.Node{value}
	}
	return slices.ContainsFunc(items, isValidStep)
}

func isValidStep(node *yaml.Node) bool {
	source, err := yaml.Marshal(map[string][]*yaml.Node{"steps": {node}})
	if err == nil {
		_, err = spec.ParseScenario("", source)
	}
	return err == nil
}
