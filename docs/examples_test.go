package docs

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"

	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
	"github.com/hbrun/hbrun/spec"
)

var updatePages = flag.Bool("update", false, "replace outdated output in console blocks with the actual output")

func TestExamplesPass(t *testing.T) {
	for _, p := range readPages(t) {
		t.Run(strings.TrimPrefix(filepath.ToSlash(p.path), repositoryRoot+"/"), func(t *testing.T) {
			t.Parallel()
			r := &pageRunner{page: p, shell: newShell(t), shouldUpdate: *updatePages}
			for _, b := range p.blocks {
				t.Run(fmt.Sprint("line_", b.line), func(t *testing.T) {
					if b.hasAttribute("server") {
						hbasetest.GetSharedServer(t)
					}
					if b.hasAttribute("skip") {
						t.Log("not run:", b.attributes["skip"])
					}
					requireNoError(t, r.checkBlock(b))
				})
			}
			requireNoError(t, r.saveUpdates())
		})
	}
}

// A pageRunner executes the blocks of a page in order, in a temporary directory.
type pageRunner struct {
	*page
	*shell
	shouldUpdate bool
	updates      []block
}

func (r *pageRunner) checkBlock(b block) error {
	for name := range b.attributes {
		if !slices.Contains([]string{"skip", "source", "file", "with", "fragment", "root", "server"}, name) {
			return fmt.Errorf("unknown attribute %q in the block's info string", name)
		}
	}
	switch {
	case b.hasAttribute("skip"):
		return checkSkipped(b)
	case b.hasAttribute("source"):
		return checkExcerpt(b)
	case b.hasAttribute("file"):
		return r.saveFile(b)
	case b.language == "yaml" && b.hasAttribute("fragment"):
		_, err := spec.ParseScenario("fragment.yaml", []byte(convertToScenario(b.text)))
		return err
	case b.language == "yaml":
		return r.runScenario(b)
	case b.language == "sh":
		return r.runStrictScript(b.text, b.hasAttribute("root"))
	case b.language == "console":
		return r.checkSession(b)
	}
	return errors.New("no check applies to this block; see docs/development/testing.md")
}

func checkSkipped(b block) error {
	if !strings.Contains(b.attributes["skip"], " ") {
		return errors.New(`a skipped block needs a reason, as in skip="needs a cluster"`)
	}
	if b.language == "yaml" {
		return yaml.Unmarshal([]byte(b.text), new(yaml.Node))
	}
	return nil
}

func checkExcerpt(b block) error {
	source, err := os.ReadFile(filepath.Join(repositoryRoot, b.attributes["source"]))
	normalizeSpace := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	if err == nil && !strings.Contains(normalizeSpace(string(source)), normalizeSpace(b.text)) {
		err = fmt.Errorf("the block is not an excerpt of %s", b.attributes["source"])
	}
	return err
}

func (r *pageRunner) saveFile(b block) error {
	name, text := b.attributes["file"], b.text
	if !slices.ContainsFunc(r.blocks, func(later block) bool {
		return later.line > b.line && !later.hasAttribute("skip") && (later.attributes["with"] == name || strings.Contains(later.text, name))
	}) {
		return fmt.Errorf("no later block uses %s, so the file is never checked", name)
	}
	path := filepath.Join(r.directory, name)
	if b.language == "diff" {
		before, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		text, err = applyPatch(string(before), b.text)
		if err != nil {
			return err
		}
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666))
}

// applyPatch applies one hunk without line numbers. A hunk that only adds lines is appended.
func applyPatch(text, hunk string) (string, error) {
	var before, after strings.Builder
	for line := range strings.Lines(hunk) {
		if line == "\n" {
			line = " \n"
		}
		if line[0] != '+' {
			before.WriteString(line[1:])
		}
		if line[0] != '-' {
			after.WriteString(line[1:])
		}
	}
	if before.Len() == 0 {
		return text + after.String(), nil
	}
	if matchCount := strings.Count(text, before.String()); matchCount != 1 {
		return "", fmt.Errorf("the diff matches the file at %d positions, expected 1", matchCount)
	}
	return strings.Replace(text, before.String(), after.String(), 1), nil
}

// convertToScenario wraps text in a steps key if it is a list.
func convertToScenario(text string) string {
	var steps []yaml.Node
	if yaml.Unmarshal([]byte(text), &steps) == nil {
		return "steps:\n" + text
	}
	return text
}

func (r *pageRunner) runScenario(b block) error {
	text, command := b.text, "hbrun run example.yaml"
	if b.hasAttribute("with") {
		text = "include: [" + b.attributes["with"] + "]\n" + convertToScenario(text)
	}
	if b.hasAttribute("server") {
		command += " --target local --allow-exec"
	}
	if err := os.WriteFile(filepath.Join(r.directory, "example.yaml"), []byte(text), 0o666); err != nil {
		return err
	}
	return r.runStrictScript(command, false)
}

func (r *pageRunner) checkSession(b block) error {
	actual, err := r.replaySession(b.text, b.hasAttribute("root"))
	if err != nil {
		return err
	}
	difference := cmp.Diff(maskMeasurements(b.text), maskMeasurements(actual))
	switch {
	case difference == "":
	case r.shouldUpdate:
		b.text = actual
		r.updates = append(r.updates, b)
	default:
		return fmt.Errorf("the output differs (-page +actual); run go test ./docs -update to accept it:\n%s", difference)
	}
	return nil
}

func (r *pageRunner) saveUpdates() error {
	if len(r.updates) == 0 {
		return nil
	}
	source := r.source
	for _, b := range slices.Backward(r.updates) {
		source = source[:b.start] + b.text + source[b.end:]
	}
	return os.WriteFile(r.path, []byte(source), 0o666)
}

func TestInvalidExamplesAreRejected(t *testing.T) {
	for _, test := range []struct{ description, info, text, expectedError string }{
		{"a scenario must pass", "yaml", "steps: [{assert: 1 == 2}]", "assertion is false"},
		{"a fragment must parse", "yaml fragment", "- scan: {tabel: t}", "tabel"},
		{"output must match", "console", "$ echo one\ntwo", "output differs"},
		{"a session must have a command", "console", "one", "starts with"},
		{"every line of a script must succeed", "sh", "false\ntrue", "exit status 1"},
		{"an example must not connect to a cluster", "sh", "echo zk://localhost", "never run"},
		{"an excerpt must be in its source", "go source=go.mod", "func main", "not an excerpt"},
		{"a file must be used", "yaml file=a.yaml", "steps: []", "no later block"},
		{"a skip needs a reason", "sh skip", "false", "needs a reason"},
		{"an unknown attribute is rejected", "sh rot", "true", "unknown attribute"},
		{"every block needs a check", "text", "words", "no check applies"},
	} {
		p := parsePage("wrong.md", []byte("```"+test.info+"\n"+test.text+"\n```\n"))
		r := &pageRunner{page: p, shell: newShell(t)}
		if err := r.checkBlock(p.blocks[0]); err == nil || !strings.Contains(err.Error(), test.expectedError) {
			t.Errorf("%s: actual error %v, expected one containing %q", test.description, err, test.expectedError)
		}
	}
}
