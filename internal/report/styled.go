// Package report formats the result tree as text, JUnit XML, JSON, HTML and GitHub annotations.
package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"github.com/hbrun/hbrun/internal/support/escape"
)

// A textStyle is the semantic style of a span. Its value is the CSS class.
type textStyle string

const (
	normalStyle  textStyle = ""
	boldStyle    textStyle = "bold"
	dimStyle     textStyle = "dim"
	successStyle textStyle = "success"
	errorStyle   textStyle = "error"
	warningStyle textStyle = "warning"
	accentStyle  textStyle = "accent"
)

// getSGRParameter returns the parameter of the style's ANSI escape sequence.
func (s textStyle) getSGRParameter() string {
	switch s {
	case boldStyle:
		return "1"
	case dimStyle:
		return "2"
	case successStyle:
		return "32"
	case errorStyle:
		return "31"
	case warningStyle:
		return "33"
	default:
		return "36"
	}
}

// A span is text in one style. Create it with newSpan, which escapes the text.
type span struct {
	Style textStyle
	Text  string
}

func (s textStyle) newSpan(text string) span { return span{s, escapeUnprintable(text)} }

func (s textStyle) formatSpan(format string, arguments ...any) span {
	return s.newSpan(fmt.Sprintf(format, arguments...))
}

func newPadding(count int) span { return normalStyle.newSpan(strings.Repeat(" ", max(count, 0))) }

type styledLine []span

// A styledText is the layout that the terminal, HTML and plain-text formats share.
type styledText []styledLine

func (s *styledText) addLine(spans ...span) { *s = append(*s, spans) }

// addBlankLine does nothing if s is empty or already ends with a blank line.
func (s *styledText) addBlankLine() {
	if len(*s) > 0 && !s.endsWithBlankLine() {
		s.addLine()
	}
}

func (s *styledText) endsWithBlankLine() bool { return len((*s)[len(*s)-1]) == 0 }

func (s *styledText) addIndented(indent int, inner styledText) {
	for _, spans := range inner {
		if len(spans) > 0 {
			spans = append(styledLine{newPadding(indent)}, spans...)
		}
		s.addLine(spans...)
	}
}

// addParagraph adds inner, indented, between blank lines.
func (s *styledText) addParagraph(indent int, inner styledText) {
	if len(inner) > 0 {
		s.addBlankLine()
		s.addIndented(indent, inner)
		s.addBlankLine()
	}
}

func (s styledText) renderText(color bool) string {
	var text strings.Builder
	for _, spans := range s {
		text.WriteString(spans.renderLine(color))
		text.WriteByte('\n')
	}
	return text.String()
}

func (s styledText) renderPlainText() string { return strings.TrimRight(s.renderText(false), "\n") }

func (l styledLine) renderLine(color bool) string {
	var text strings.Builder
	for _, part := range l {
		if color && part.Style != normalStyle && part.Text != "" {
			text.WriteString("\x1b[" + part.Style.getSGRParameter() + "m" + part.Text + "\x1b[0m")
		} else {
			text.WriteString(part.Text)
		}
	}
	rendered := strings.TrimRight(text.String(), " ")
	// GitHub Actions executes a line that starts with "::", after any white space, as a workflow command.
	if strings.HasPrefix(strings.TrimSpace(rendered), "::") {
		return strings.Replace(rendered, ":", `\x3A`, 1)
	}
	return rendered
}

// escapeUnprintable replaces with \xNN every character that a terminal, a log viewer or an XML parser
// could interpret.
func escapeUnprintable(text string) string {
	const zeroWidthNonJoiner, zeroWidthJoiner = '\u200C', '\u200D' // parts of words and emoji
	text = escapeRunes(text, func(r rune) bool {
		return unicode.IsGraphic(r) || r == zeroWidthNonJoiner || r == zeroWidthJoiner
	})
	// GitHub Actions executes the legacy command syntax "##[" anywhere in a line.
	return strings.ReplaceAll(text, "##[", `##\x5B`)
}

// escapeRunes replaces with \xNN invalid UTF-8 and the characters for which isAllowed is false.
func escapeRunes(text string, isAllowed func(rune) bool) string {
	var escaped strings.Builder
	escaped.Grow(len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if invalid := r == utf8.RuneError && size == 1; invalid || !isAllowed(r) {
			escaped.WriteString(escape.FormatBinary(text[:size]))
		} else {
			escaped.WriteString(text[:size])
		}
		text = text[size:]
	}
	return escaped.String()
}

// getDisplayWidth returns the width of the escaped text in terminal columns. It ignores the locale, so
// that reports are reproducible.
func getDisplayWidth(text string) int {
	return (&runewidth.Condition{StrictEmojiNeutral: true}).StringWidth(escapeUnprintable(text))
}

func padRight(text string, columns int) string {
	return text + strings.Repeat(" ", max(columns-getDisplayWidth(text), 0))
}

func padLeft(text string, columns int) string {
	return strings.Repeat(" ", max(columns-getDisplayWidth(text), 0)) + text
}
