package spec

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
)

// MaxFileSize is the maximum size of a scenario file, in bytes.
const MaxFileSize = 8 << 20

// ReadFile reads a scenario and its includes. A non-nil error has the type Diagnostics, and the scenario is then
// partial or nil.
func ReadFile(path string) (*Scenario, error) { return new(Reader).ReadFile(path) }

// ReadFile is the function ReadFile, with the libraries that r has already parsed.
func (r *Reader) ReadFile(path string) (*Scenario, error) {
	data, err := readFileWithLimit(path)
	if err != nil {
		return nil, Diagnostics{Pos{File: &File{Path: path}}.NewDiagnostic("cannot read the scenario: %v", err)}
	}
	return r.parseScenario(path, data)
}

// ParseScenario is ReadFile for data in memory. path appears in messages and is the base of relative paths.
func ParseScenario(path string, data []byte) (*Scenario, error) {
	return new(Reader).parseScenario(path, data)
}

func (r *Reader) parseScenario(path string, data []byte) (*Scenario, error) {
	var diagnostics Diagnostics
	scenario := parseFile(path, data, &diagnostics)
	if scenario != nil {
		r.newIncluder(scenario, &diagnostics).includeFiles(scenario)
	}
	if len(diagnostics) > 0 {
		return scenario, diagnostics.SortUnique()
	}
	return scenario, nil
}

func readFileWithLimit(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, unwrapPathError(err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, MaxFileSize+1))
	return data, unwrapPathError(err)
}

func unwrapPathError(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

func parseFile(path string, data []byte, diagnostics *Diagnostics) *Scenario {
	file := &File{Path: path}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if len(data) > MaxFileSize {
		err = fmt.Errorf("its size exceeds the limit of %d MiB; %s", MaxFileSize>>20, dataHint)
	}
	if err != nil {
		diagnostics.Add(Pos{File: file}.NewDiagnostic("cannot read the scenario: %v", err))
		return nil
	}
	file.Text = string(text)
	root, syntaxErrors := parseYAML(file)
	if len(syntaxErrors) > 0 {
		*diagnostics = append(*diagnostics, syntaxErrors...)
		return nil
	}
	start := Pos{File: file, Line: 1, Column: 1}
	if root == nil {
		return &Scenario{Origin: Origin{Pos: start}}
	}
	d := &decoder{file: file, diagnostics: diagnostics, anchorPaths: map[*yaml.Node]string{}, keyPos: start}
	scenario := d.decodeAs[*Scenario](root)
	if diagnostics.IsFull() {
		return nil // decoding stopped early
	}
	return scenario
}
