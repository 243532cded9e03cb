package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/support/suggest"
	"github.com/hbrun/hbrun/spec"
)

// readFiles reads the files in paths, and the YAML files below the directories in paths.
func readFiles(paths []string) ([]executor.File, error) {
	var files []executor.File
	seen := map[string]bool{}
	for _, path := range paths {
		found, err := findFiles(path)
		if err != nil {
			return nil, err
		}
		for _, foundPath := range found {
			if absolute, _ := filepath.Abs(foundPath); !seen[absolute] {
				seen[absolute], files = true, append(files, executor.File{Path: foundPath})
			}
		}
	}
	var reader spec.Reader
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		group.Go(func() error {
			scenario, err := reader.ReadFile(file.Path)
			files[i] = executor.NewFile(file.Path, scenario, err)
			return nil
		})
	}
	return files, group.Wait()
}

func findFiles(path string) (found []string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w%s", path, errors.Unwrap(err), suggestPath(path))
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	err = walkDirectory(path, []fs.FileInfo{info}, &found)
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("there is no .yaml or .yml file in %s", path)
	}
	return found, err
}

// walkDirectory follows symbolic links, because omitting a linked directory could cause a false pass.
func walkDirectory(directory string, ancestors []fs.FileInfo, found *[]string) error {
	entries, err := os.ReadDir(directory)
	for _, entry := range entries {
		path, extension := filepath.Join(directory, entry.Name()), strings.ToLower(filepath.Ext(entry.Name()))
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		info, statErr := os.Stat(path)
		switch {
		case statErr == nil && info.IsDir():
			if !slices.ContainsFunc(ancestors, func(ancestor fs.FileInfo) bool { return os.SameFile(ancestor, info) }) {
				err = errors.Join(err, walkDirectory(path, append(slices.Clip(ancestors), info), found))
			}
		case (extension == ".yaml" || extension == ".yml") && (statErr != nil || info.Mode().IsRegular()):
			*found = append(*found, path)
		}
	}
	return err
}

func suggestPath(path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path))
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	for _, name := range []string{filepath.Base(path), filepath.Base(path) + ".yaml"} {
		if nearest := suggest.FindNearest(name, names); nearest != "" {
			return fmt.Sprintf("; did you mean %s?", filepath.Join(filepath.Dir(path), nearest))
		}
	}
	return ""
}
