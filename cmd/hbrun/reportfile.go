package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/hbrun/hbrun/internal/support/atomicfile"
)

// A reportFile is the value of a report flag. Its path is empty for no report, and "-" for standard output.
type reportFile struct {
	flag, path string
}

// validatePath prevents "--json a.yaml b.yaml" from overwriting the scenario a.yaml.
func (r *reportFile) validatePath() error {
	if extension := strings.ToLower(filepath.Ext(r.path)); extension == ".yaml" || extension == ".yml" {
		return fmt.Errorf("--%s takes the path of the report, but %s has the extension of a scenario file", r.flag, r.path)
	}
	return nil
}

// isSameFile reports whether writing the report would replace the existing file at path.
func (r *reportFile) isSameFile(path string) bool {
	reportInfo, reportErr := os.Stat(r.path)
	info, err := os.Stat(path)
	return reportErr == nil && err == nil && info.Mode().IsRegular() && os.SameFile(reportInfo, info)
}

// protectInput prevents the report from replacing the JSON report at inputPath, which the command reads.
func (r *reportFile) protectInput(inputPath string) error {
	if r.isSameFile(inputPath) {
		return fmt.Errorf("--%s %s would overwrite the report that is compared; use another path", r.flag, r.path)
	}
	return nil
}

func (r *reportFile) writeReport(stdout io.Writer, write func(io.Writer) error) error {
	switch r.path {
	case "":
		return nil
	case "-":
		return write(stdout)
	}
	var content bytes.Buffer
	err := write(&content)
	if err == nil {
		err = r.writeFile(content.Bytes())
	}
	if err != nil {
		return fmt.Errorf("cannot write the report of --%s: %w", r.flag, err)
	}
	return nil
}

// writeFile replaces a regular file atomically. A rename cannot write to a pipe, a device or a link
// such as /dev/stderr, so those are written directly.
func (r *reportFile) writeFile(content []byte) error {
	if info, err := os.Lstat(r.path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(r.path, content, 0o666)
	}
	return atomicfile.WriteFile(r.path, content)
}

func isGitHubActions() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }
