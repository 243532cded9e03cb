package value

import (
	"fmt"
	"strings"

	"github.com/hbrun/hbrun/internal/support/escape"
)

// Truncation limits of String, so that a large value fits in a message.
const (
	maxFormattedItems     = 8
	maxFormattedEntries   = 24
	maxFormattedTextBytes = 200
	maxFormattedLength    = 1000
)

// String formats v for a message. Text is quoted and escaped as in the HBase shell.
func (v Value) String() string {
	var formatted strings.Builder
	v.writeFormatted(&formatted)
	return formatted.String()
}

// FormatWithKind is String with the kind as a prefix, as in "the integer 7".
func (v Value) FormatWithKind() string {
	if v.kind == NilKind {
		return "nil"
	}
	_, kind, hasArticle := strings.Cut(v.kind.String(), " ")
	if !hasArticle {
		kind = v.kind.String()
	}
	return "the " + kind + " " + v.String()
}

func (v Value) writeFormatted(out *strings.Builder) {
	switch v.kind {
	case NilKind:
		out.WriteString("nil")
	case TextKind:
		text := v.GetText()
		out.WriteString(`"` + escape.FormatBinary(text[:min(len(text), maxFormattedTextBytes)]) + `"`)
		if len(text) > maxFormattedTextBytes {
			fmt.Fprintf(out, "... (%d bytes)", len(text))
		}
	case ListKind:
		writeItems(out, "[]", v.GetLength(), maxFormattedItems, func(i int) { v.GetItem(i).writeFormatted(out) })
	case MapKind:
		writeItems(out, "{}", len(v.GetMap().values), maxFormattedEntries, func(i int) {
			out.WriteString(escape.FormatBinary(v.GetMap().GetNames()[i]) + ": ")
			v.GetMap().GetValueAt(i).writeFormatted(out)
		})
	case OpaqueKind:
		fmt.Fprint(out, v.GetOpaque())
	default:
		text, _ := v.ToText()
		out.WriteString(text)
	}
}

func writeItems(out *strings.Builder, brackets string, count, maxCount int, writeItem func(int)) {
	out.WriteByte(brackets[0])
	for i := range count {
		if i > 0 {
			out.WriteString(", ")
		}
		if i == maxCount || out.Len() > maxFormattedLength {
			fmt.Fprintf(out, "... %d more", count-i)
			break
		}
		writeItem(i)
	}
	out.WriteByte(brackets[1])
}
