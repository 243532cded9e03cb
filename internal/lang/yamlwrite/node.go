// Package yamlwrite writes scenario YAML that spec parses back to the same bytes.
//
// A scalar is unquoted if it then evaluates to the same bytes as a key and as a value, in block and in flow
// context. Where the compiler rejects unquoted text that equals a variable name, use Node.QuoteNames.
package yamlwrite

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// A Node is a scalar, a list or a mapping. Collections use block style unless SetFlowStyle is called.
type Node struct{ node yaml.Node }

// NewMapping returns an empty mapping.
func NewMapping() *Node { return &Node{yaml.Node{Kind: yaml.MappingNode}} }

// NewList returns a list of convert(item) for each item.
func NewList[T any](items []T, convert func(T) *Node) *Node {
	list := &Node{yaml.Node{Kind: yaml.SequenceNode}}
	for _, item := range items {
		list.node.Content = append(list.node.Content, &convert(item).node)
	}
	return list
}

// AddEntry appends an entry to the mapping n, and returns n.
func (n *Node) AddEntry(key, value *Node) *Node {
	n.node.Content = append(n.node.Content, &key.node, &value.node)
	return n
}

// AddField is AddEntry for a key of the scenario format, such as "table".
func (n *Node) AddField(key string, value *Node) *Node { return n.AddEntry(NewSource(key), value) }

// IsEmpty reports whether the collection n has no members.
func (n *Node) IsEmpty() bool { return len(n.node.Content) == 0 }

// SetFlowStyle makes FormatBlock write n on one line, and returns n. It has no effect on a scalar.
func (n *Node) SetFlowStyle() *Node {
	n.node.Style |= yaml.FlowStyle
	return n
}

// QuoteNames quotes each scalar of n, except mapping keys, that could be a variable name, and returns n.
func (n *Node) QuoteNames() *Node {
	quoteNames(&n.node)
	return n
}

func quoteNames(node *yaml.Node) {
	first, _ := utf8.DecodeRuneInString(node.Value)
	if (first == '_' || unicode.IsLetter(first)) && value.ParseUnquoted(node.Value).GetKind() == value.TextKind {
		node.Style = yaml.SingleQuotedStyle
	}
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode || i%2 == 1 {
			quoteNames(child)
		}
	}
}

// SetComments puts one comment line for each of comments above the mapping key n, and returns n.
// Line breaks and other unprintable bytes are escaped, so that a comment cannot inject YAML.
func (n *Node) SetComments(comments []string) *Node {
	lines := make([]string, len(comments))
	for i, comment := range comments {
		lines[i] = "# " + strings.ReplaceAll(escape.FormatBinary(comment), `\x5C`, `\`)
	}
	n.node.HeadComment = strings.Join(lines, "\n")
	return n
}

// FormatBlock returns n as a YAML document with a two-space indent and a final newline.
func (n *Node) FormatBlock() string { return encodeDocument(&n.node) }

// FormatFlow returns n on one line. The result is valid in both block and flow context.
func (n *Node) FormatFlow() string {
	// The enclosing list makes the encoder apply the stricter quoting of flow context.
	document := encodeDocument(&yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Content: []*yaml.Node{&n.node}})
	return document[len("[") : len(document)-len("]\n")]
}

func encodeDocument(root *yaml.Node) string {
	var document strings.Builder
	encoder := yaml.NewEncoder(&document)
	encoder.SetIndent(2)
	if err := encoder.Encode(root); err != nil {
		panic(err) // The constructors build only valid nodes, and a strings.Builder cannot fail.
	}
	_ = encoder.Close()
	return strings.ReplaceAll(document.String(), colonSubstitute, ":")
}
