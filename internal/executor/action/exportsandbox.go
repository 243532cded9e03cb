package action

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An exportSandbox restricts where a scenario may write, because a scenario file may be untrusted.
type exportSandbox struct {
	scenarioPath, runDirectory string
	extraDirectories           []string
}

// resolvePath follows the symbolic links of path, and splits it into an allowed directory and the rest.
func (s exportSandbox) resolvePath(path string) (directory, relativePath string, err error) {
	resolved, err := resolveSymlinks(path)
	if err != nil {
		return "", "", err
	}
	if scenarioPath, err := resolveSymlinks(s.scenarioPath); err == nil && scenarioPath == resolved {
		return "", "", errors.New("this would overwrite the scenario itself")
	}
	for _, allowed := range append([]string{filepath.Dir(s.scenarioPath), s.runDirectory}, s.extraDirectories...) {
		directory, err = resolveSymlinks(allowed)
		if err != nil {
			return "", "", err
		}
		relativePath, err = filepath.Rel(directory, resolved)
		if err != nil || !filepath.IsLocal(relativePath) {
			continue
		}
		if slices.Contains(strings.Split(strings.ToLower(relativePath), string(filepath.Separator)), ".git") {
			return "", "", errors.New("a scenario may not write into .git, where a file can make git run a program")
		}
		return directory, relativePath, nil
	}
	return "", "", fmt.Errorf("%s is outside the scenario's directory and run.dir; --allow-export adds directories", resolved)
}

// resolveSymlinks accepts a path whose last elements do not exist.
func resolveSymlinks(path string) (string, error) {
	const separator = string(filepath.Separator)
	if !filepath.IsAbs(path) {
		workingDirectory, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = workingDirectory + separator + path // filepath.Join would remove .. without following links
	}
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	if _, err := os.Lstat(path); err == nil {
		return "", fmt.Errorf("%s is a dangling symbolic link", path)
	}
	parent, name := filepath.Split(strings.TrimRight(path, separator))
	if name == ".." {
		return "", fmt.Errorf("%s has .. after a directory that does not exist", path)
	}
	resolved, err = resolveSymlinks(parent)
	return filepath.Join(resolved, name), err
}
