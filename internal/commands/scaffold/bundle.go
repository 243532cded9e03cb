// Package scaffold implements hbrun init: it writes the starter scenario and the bundled scenarios to disk.
package scaffold

import (
	_ "embed" // for starter.yaml
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hbrun/hbrun/internal/support/suggest"
)

// Starter is the name of the scenario that hbrun init writes by default.
const Starter = "starter"

const extension = ".yaml"

//go:embed starter.yaml
var starterContent []byte

// A Bundle is a tree of scenarios, libraries and data files.
type Bundle struct {
	// Scenarios lists the starter, then the top-level scenarios, then those in subdirectories.
	Scenarios []Scenario
	files     map[string][]byte
	// dependencies maps each YAML file to the files that it includes or reads.
	dependencies map[string][]string
}

// A Scenario is a bundled file with steps. Name is its path without the extension.
type Scenario struct {
	Name, Description string
}

// A File is a bundled file. Path uses forward slashes.
type File struct {
	Path    string
	Content []byte
}

// ReadBundle reads all files of tree and adds the starter.
func ReadBundle(tree fs.FS) (*Bundle, error) {
	b := &Bundle{files: map[string][]byte{Starter + extension: starterContent}, dependencies: map[string][]string{}}
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		b.files[name], err = fs.ReadFile(tree, name)
		if err != nil || path.Ext(name) != extension {
			return err
		}
		return b.indexFile(name)
	})
	slices.SortStableFunc(b.Scenarios, func(x, y Scenario) int { return strings.Count(x.Name, "/") - strings.Count(y.Name, "/") })
	b.Scenarios = slices.Insert(b.Scenarios, 0, Scenario{Starter, "A short, commented scenario to use as a template."})
	return b, err
}

func (b *Bundle) indexFile(name string) error {
	var root yaml.Node
	var header struct {
		Description string
		Steps       yaml.Node
	}
	err := yaml.Unmarshal(b.files[name], &root)
	if err == nil {
		err = root.Decode(&header)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if !header.Steps.IsZero() {
		b.Scenarios = append(b.Scenarios, Scenario{strings.TrimSuffix(name, extension), strings.TrimSpace(header.Description)})
	}
	for _, dependency := range findFileReferences(&root) {
		b.dependencies[name] = append(b.dependencies[name], path.Join(path.Dir(name), dependency))
	}
	return nil
}

// findFileReferences returns the values of all include and file keys, at any depth.
func findFileReferences(node *yaml.Node) (names []string) {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 && slices.Contains([]string{"include", "file"}, node.Content[i-1].Value) {
			for _, item := range append([]*yaml.Node{child}, child.Content...) {
				names = append(names, item.Value)
			}
		}
		names = append(names, findFileReferences(child)...)
	}
	return names
}

// ListNames returns the names that SelectFiles accepts: each scenario and each directory of scenarios.
func (b *Bundle) ListNames() (names []string) {
	for _, scenario := range b.Scenarios {
		if directory := path.Dir(scenario.Name); directory != "." && !slices.Contains(names, directory) {
			names = append(names, directory)
		}
		names = append(names, scenario.Name)
	}
	return names
}

// SelectFiles returns the scenario or directory of scenarios called name, with all dependencies. runPath is
// the argument for hbrun run, or empty if name is unknown.
func (b *Bundle) SelectFiles(name string) (runPath string, files []File) {
	name = strings.TrimSuffix(strings.TrimSuffix(name, "/"), extension)
	for _, scenario := range b.Scenarios {
		if scenario.Name == name {
			return name + extension, b.appendWithDependencies(nil, name+extension)
		}
		if strings.HasPrefix(scenario.Name, name+"/") {
			runPath, files = name+"/", b.appendWithDependencies(files, scenario.Name+extension)
		}
	}
	return runPath, files
}

// appendWithDependencies skips files that are not bundled, such as one that the scenario exports.
func (b *Bundle) appendWithDependencies(files []File, name string) []File {
	content, isBundled := b.files[name]
	if !isBundled || slices.ContainsFunc(files, func(file File) bool { return file.Path == name }) {
		return files
	}
	files = append(files, File{name, content})
	for _, dependency := range b.dependencies[name] {
		files = b.appendWithDependencies(files, dependency)
	}
	return files
}

// FindNearestName returns the bundled name most similar to name, with or without its directory, or "".
func (b *Bundle) FindNearestName(name string) string {
	fullNames := map[string]string{}
	var candidates []string
	for _, fullName := range b.ListNames() {
		for _, candidate := range []string{fullName, path.Base(fullName)} {
			if fullNames[candidate] == "" {
				fullNames[candidate], candidates = fullName, append(candidates, candidate)
			}
		}
	}
	return fullNames[suggest.FindNearest(strings.TrimSuffix(name, extension), candidates)]
}
