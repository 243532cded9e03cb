package shellddl

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/hbrun/hbrun/internal/support/escape"
)

// quoteString returns a Ruby literal for the bytes of text. The literal is printable ASCII, so it does not depend
// on the shell's locale, and it has no interpolation.
func quoteString(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "'"
	}
	var literal strings.Builder
	// Ruby rejects a literal that has both \u escapes and \x escapes above 7F.
	isUnicode := utf8.ValidString(text)
	for len(text) > 0 {
		r, size := rune(text[0]), 1
		if isUnicode {
			r, size = utf8.DecodeRuneInString(text)
		}
		switch {
		case size > 1:
			fmt.Fprintf(&literal, `\u{%X}`, r)
		case r < ' ' || r > '~' || strings.ContainsRune(`"#\`, r):
			fmt.Fprintf(&literal, `\x%02X`, r)
		default:
			literal.WriteRune(r)
		}
		text = text[size:]
	}
	return `"` + literal.String() + `"`
}

// quoteSplitPoint returns an item of SPLITS, whose \xNN escapes the shell decodes with Bytes.toBytesBinary.
func quoteSplitPoint(key []byte) string {
	return "'" + strings.ReplaceAll(escape.FormatBinary(key), "'", `\x27`) + "'"
}

// A hash is the entries of a Ruby hash, as source code.
type hash []string

func (h *hash) addEntry(key, literal string) { *h = append(*h, key+" => "+literal) }

// addHash omits an empty nested hash.
func (h *hash) addHash(key string, nested hash) {
	if len(nested) > 0 {
		h.addEntry(key, nested.String())
	}
}

func (h hash) String() string { return "{" + strings.Join(h, ", ") + "}" }

// formatCommand returns a shell command on table. Several arguments get one line each.
func formatCommand(command, table string, arguments ...string) string {
	separator := ", "
	if len(arguments) > 1 {
		separator = ",\n  "
	}
	return command + " " + strings.Join(append([]string{quoteString(table)}, arguments...), separator)
}
