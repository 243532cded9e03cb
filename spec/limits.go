package spec

import "gopkg.in/yaml.v3"

// Limits on a file's structure, with aliases expanded.
const (
	MaxNesting     = 100
	MaxAliasedSize = 16 << 20 // bytes added by alias expansion, at aliasedNodeSize per node plus its text

	MaxNodes = 1_000_000 // keys, values and collections, before alias expansion

	aliasedNodeSize = 32
)

// nodeSize is a node's size and depth with its aliases expanded.
type nodeSize struct {
	size, depth int
}

// A limitChecker rejects a document that is too deep or too large, without expanding its aliases.
type limitChecker struct {
	file         *File
	anchors      map[*yaml.Node]nodeSize
	aliasedBytes int
	nodeCount    int
}

const dataHint = "move the data to a file and read it with a dataset"

func newNestingDiagnostic(pos Pos) *Diagnostic {
	return pos.NewDiagnostic("the file nests deeper than the limit of %d levels", MaxNesting)
}

func (s *limitChecker) measureNode(node *yaml.Node, level int) (nodeSize, *Diagnostic) {
	pos := Pos{File: s.file, Line: node.Line, Column: node.Column}
	total := nodeSize{size: aliasedNodeSize + len(node.Value), depth: 1}
	if node.Kind == yaml.AliasNode {
		var complete bool
		total, complete = s.anchors[node.Alias]
		if !complete {
			return total, pos.NewDiagnostic("the alias *%s is inside its own anchor", node.Value)
		}
		s.aliasedBytes += total.size
		if s.aliasedBytes > MaxAliasedSize {
			return total, pos.NewDiagnostic("aliases expand to more than the limit of %d MiB", MaxAliasedSize>>20)
		}
	}
	if level+total.depth > MaxNesting {
		return total, newNestingDiagnostic(pos)
	}
	s.nodeCount++
	if s.nodeCount > MaxNodes {
		return total, pos.NewDiagnostic("the file has more than the limit of %d keys and values", MaxNodes).WithHint(dataHint)
	}
	for _, child := range node.Content {
		childSize, diagnostic := s.measureNode(child, level+1)
		if diagnostic != nil {
			return total, diagnostic
		}
		total = nodeSize{size: total.size + childSize.size, depth: max(total.depth, childSize.depth+1)}
	}
	if node.Anchor != "" {
		s.anchors[node] = total
	}
	return total, nil
}
