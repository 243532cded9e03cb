// Package docs contains the manual and the tests that verify it. docs/development/testing.md lists
// the attributes that select how a code block is checked.
package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

const repositoryRoot = ".."

type page struct {
	path    string
	source  string
	blocks  []block
	links   []string
	anchors []string
	// code is the text of all blocks and code spans.
	code []string
}

// A block is fenced code, whose text is source[start:end].
type block struct {
	line, start, end int
	language, text   string
	// attributes follow the language in the info string, as name, name=value or name="some value".
	attributes map[string]string
}

func (b block) hasAttribute(name string) bool {
	_, found := b.attributes[name]
	return found
}

func readPages(t *testing.T) (pages []*page) {
	t.Helper()
	for _, pattern := range []string{"README.md", "CHANGELOG.md", "docs/*.md", "docs/development/*.md", "examples/*/*.md"} {
		paths, err := filepath.Glob(filepath.Join(repositoryRoot, pattern))
		requireNoError(t, err)
		for _, path := range paths {
			source, err := os.ReadFile(path)
			requireNoError(t, err)
			pages = append(pages, parsePage(path, source))
		}
	}
	return pages
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parsePage(path string, source []byte) *page {
	p := &page{path: path, source: string(source)}
	document := parser.New(parser.WithExtensions(extension.NewTableParser())).Parse(source)
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			p.addNode(node, source)
		}
		return ast.WalkContinue, nil
	})
	return p
}

var (
	nonAnchorPattern = regexp.MustCompile(`[^\pL\pN _-]`)
	attributePattern = regexp.MustCompile(`([^\s=]+)(?:=(?:"([^"]*)"|(\S+)))?`)
)

func (p *page) addNode(node ast.Node, source []byte) {
	switch node := node.(type) {
	case *ast.Heading:
		title := strings.ToLower(text.NewLinesFromSegments(node.Source()).Str(source))
		p.anchors = append(p.anchors, strings.ReplaceAll(nonAnchorPattern.ReplaceAllString(title, ""), " ", "-"))
	case *ast.Link:
		p.links = append(p.links, node.Destination.Value(source))
	case *ast.Image:
		p.links = append(p.links, node.Destination.Value(source))
	case *ast.CodeSpan:
		p.code = append(p.code, node.Value.Value(source))
	case *ast.CodeBlock:
		p.addBlock(node.Value, source, node.Info.Str(source))
	}
}

func (p *page) addBlock(lines text.Lines, source []byte, info string) {
	segments := lines.Segments()
	if len(segments) == 0 {
		return
	}
	b := block{start: segments[0].Start, end: segments[len(segments)-1].Stop, text: lines.Str(source), attributes: map[string]string{}}
	b.line = strings.Count(p.source[:b.start], "\n")
	b.language, info, _ = strings.Cut(info, " ")
	for _, match := range attributePattern.FindAllStringSubmatch(info, -1) {
		b.attributes[match[1]] = match[2] + match[3]
	}
	p.blocks, p.code = append(p.blocks, b), append(p.code, b.text)
}
