package rewrite

import (
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/lang/yamlwrite"
)

// maxLineLength is the length in bytes above which a collection gets one line per member.
const maxLineLength = 100

func isCollection(v value.Value) bool {
	return v.GetKind() == value.ListKind || v.GetKind() == value.MapKind
}

// isRecordList reports whether v is a list that contains a mapping.
func isRecordList(v value.Value) bool {
	return v.GetKind() == value.ListKind && slices.ContainsFunc(v.GetItems(), func(item value.Value) bool { return item.GetKind() == value.MapKind })
}

// getIndent returns width spaces without allocating them, because most edits in a long line never write their indent.
func (e *editor) getIndent(width int) string {
	if len(e.spaces) < width {
		e.spaces = strings.Repeat(" ", 2*width)
	}
	return e.spaces[:width]
}

func (e *editor) buildNode(v value.Value) *yamlwrite.Node {
	if e.quotesNames {
		return yamlwrite.NewValue(v).QuoteNames()
	}
	return yamlwrite.NewValue(v)
}

// formatFlow writes v in flow style, with one line per member if v exceeds maxLineLength.
func (e *editor) formatFlow(v value.Value, indent string) string {
	line := e.buildNode(v).FormatFlow()
	if len(line) <= maxLineLength || !isCollection(v) {
		return line
	}
	var lines []string
	for _, m := range listNewMembers(v) {
		singleton := e.buildBlockNode(v.GetKind(), []member{m}).FormatFlow()
		lines = append(lines, "\n"+indent+"  "+singleton[1:len(singleton)-1])
	}
	return line[:1] + strings.Join(lines, ",") + line[len(line)-1:]
}

// needsBlockStyle reports whether v is a long collection or a mapping of collections, such as rows.
func needsBlockStyle(v value.Value) bool {
	if !isCollection(v) {
		return false
	}
	members := listNewMembers(v)
	return len(members) > 0 &&
		(v.GetKind() == value.MapKind && isCollection(members[0].actual) || len(yamlwrite.NewValue(v).FormatFlow()) > maxLineLength)
}

// formatAfterKey writes v as the text that follows "key:" in a block mapping.
func (e *editor) formatAfterKey(v value.Value, indent string) string {
	if !needsBlockStyle(v) {
		return " " + e.formatFlow(v, indent)
	}
	return "\n" + strings.TrimSuffix(e.formatBlock(v.GetKind(), listNewMembers(v), indent), "\n")
}

// formatBlock writes the members of a list or mapping in block style. Every line ends with a newline.
func (e *editor) formatBlock(kind value.Kind, members []member, indent string) string {
	if len(members) == 0 {
		return ""
	}
	var block strings.Builder
	for line := range strings.Lines(e.buildBlockNode(kind, members).FormatBlock()) {
		block.WriteString(indent + line)
	}
	return block.String()
}

func (e *editor) buildBlockNode(kind value.Kind, members []member) *yamlwrite.Node {
	if kind == value.ListKind {
		return yamlwrite.NewList(members, func(m member) *yamlwrite.Node { return e.buildNode(m.actual).SetFlowStyle() })
	}
	mapping := yamlwrite.NewMapping()
	for _, m := range members {
		if needsBlockStyle(m.actual) {
			mapping.AddEntry(yamlwrite.NewText(m.identity), e.buildBlockNode(m.actual.GetKind(), listNewMembers(m.actual)))
		} else {
			mapping.AddEntry(yamlwrite.NewText(m.identity), e.buildNode(m.actual).SetFlowStyle())
		}
	}
	return mapping
}
