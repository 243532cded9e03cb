package docs

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/spec"
)

func TestLinksResolve(t *testing.T) {
	pages := map[string]*page{}
	for _, p := range readPages(t) {
		pages[p.path] = p
	}
	for _, p := range pages {
		for _, link := range p.links {
			address, err := url.Parse(link)
			requireNoError(t, err)
			if address.IsAbs() {
				continue
			}
			path := p.path
			if address.Path != "" {
				path = filepath.Join(filepath.Dir(p.path), address.Path)
			}
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s links to %s, which does not exist", p.path, link)
			} else if target := pages[path]; target != nil && address.Fragment != "" && !slices.Contains(target.anchors, address.Fragment) {
				t.Errorf("%s links to %s, but that heading does not exist", p.path, link)
			}
		}
	}
}

func TestIndexesLinkToEveryPage(t *testing.T) {
	for indexPath, pattern := range map[string]string{"README.md": "docs/*.md", "docs/development/README.md": "*.md"} {
		indexPath = filepath.Join(repositoryRoot, indexPath)
		source, err := os.ReadFile(indexPath)
		requireNoError(t, err)
		links := parsePage(indexPath, source).links
		paths, err := fs.Glob(os.DirFS(filepath.Dir(indexPath)), pattern)
		requireNoError(t, err)
		for _, path := range paths {
			if path != "README.md" && !slices.Contains(links, path) {
				t.Errorf("%s does not link to %s", indexPath, path)
			}
		}
	}
}

// collectCode returns the manual's code blocks and code spans. It excludes prose, where a key such
// as "from" would match an ordinary word, and the changelog, which does not document features.
func collectCode(t *testing.T) string {
	var code []string
	for _, p := range readPages(t) {
		if filepath.Base(p.path) != "CHANGELOG.md" {
			code = append(code, p.code...)
		}
	}
	return strings.Join(code, "\n")
}

func containsName(code, name string) bool {
	return regexp.MustCompile(`(?m)(^|[^\w-])` + regexp.QuoteMeta(name) + `($|[^\w-])`).MatchString(code)
}

var (
	flagNamePattern     = regexp.MustCompile(`--[a-z][\w-]*`)
	helpFlagPattern     = regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+)`)
	helpCommandsPattern = regexp.MustCompile(`(?s)Available Commands:\n(.*?\n)\n`)
)

// collectFlags adds the flags in the --help output of command and its subcommands to flags.
func collectFlags(t *testing.T, s *shell, command string, flags map[string][]string) {
	help, err := s.runScript(command+" --help", false)
	requireNoError(t, err)
	for _, match := range helpFlagPattern.FindAllStringSubmatch(help, -1) {
		flags[command] = append(flags[command], match[1])
	}
	// cobra generates and documents the subcommands of completion.
	if listed := helpCommandsPattern.FindStringSubmatch(help); listed != nil && command != "hbrun completion" {
		for line := range strings.Lines(listed[1]) {
			collectFlags(t, s, command+" "+strings.Fields(line)[0], flags)
		}
	}
}

func TestCommandsAndFlagsAreDocumented(t *testing.T) {
	code, flags := collectCode(t), map[string][]string{}
	collectFlags(t, newShell(t), "hbrun", flags)
	if !slices.Contains(flags["hbrun hbase start"], "--thrift") {
		t.Fatalf("the flags parsed from --help are %v, expected --thrift for hbrun hbase start", flags)
	}
	for command, commandFlags := range flags {
		for _, name := range append(commandFlags, command) {
			if !containsName(code, name) {
				t.Errorf("the manual does not mention %q (command %s)", name, command)
			}
		}
	}
	// Every flag in the manual must exist, including those in skipped blocks.
	for _, use := range regexp.MustCompile(`(?m)(?:^|[\s/])(hbrun (?:hbase )?[a-z]+)\b([^|#\n]*)`).FindAllStringSubmatch(code, -1) {
		for _, name := range flagNamePattern.FindAllString(use[2], -1) {
			if !slices.Contains(flags[use[1]], name) {
				t.Errorf("the manual has %q, but %s has no %s", strings.TrimSpace(use[0]), use[1], name)
			}
		}
	}
}

func TestScenarioKeysAreDocumented(t *testing.T) {
	type object struct {
		Properties map[string]jsontext.Value `json:"properties"`
	}
	var schema struct {
		object
		Definitions map[string]object `json:"definitions"`
	}
	encoded, err := spec.GenerateJSONSchema()
	requireNoError(t, err)
	requireNoError(t, json.Unmarshal(encoded, &schema))
	if len(schema.Properties) == 0 || len(schema.Definitions) == 0 {
		t.Fatal("the JSON Schema has no properties or no definitions")
	}
	code := collectCode(t)
	schema.Definitions["Scenario"] = schema.object
	for kind, definition := range schema.Definitions {
		for key := range definition.Properties {
			if !containsName(code, key) {
				t.Errorf("the manual does not mention the key %q of %s", key, kind)
			}
		}
	}
}
