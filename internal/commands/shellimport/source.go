package shellimport

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/hbrun/hbrun/internal/result"
)

// A line is one line of the input.
type line struct {
	file, source string
	number       int
	// promptLength is the length of the prompt that starts the line, or 0.
	promptLength int
}

func (l *line) getCommandText() string { return l.source[l.promptLength:] }
func (l *line) getTrimmedText() string { return strings.TrimSpace(l.source) }

// newErrorAt returns an error at a byte offset of the line.
func (l *line) newErrorAt(offset int, format string, arguments ...any) *InputError {
	column := utf8.RuneCountInString(l.source[:min(offset, len(l.source))]) + 1
	return &InputError{result.Problem{
		Status: result.Invalid, Message: fmt.Sprintf(format, arguments...), Source: l.source,
		Position: result.Position{File: l.file, Line: l.number, Column: column},
	}}
}

func (l *line) newError(format string, arguments ...any) *InputError {
	return l.newErrorAt(measureIndent(l.source), format, arguments...)
}

func measureIndent(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }

// newLines detects prompts. The help text after an error contains examples that start with "hbase>", so that
// counts as a prompt only if the input has no numbered prompt.
func newLines(file string, texts []string) []line {
	for i, text := range texts {
		// Terminal logs contain color codes, and text copied from a web page contains no-break spaces.
		texts[i] = strings.ReplaceAll(getPatterns().controlSequence.ReplaceAllString(text, ""), "\u00A0", " ")
	}
	prompt := getPatterns().numberedPrompt
	if !slices.ContainsFunc(texts, prompt.MatchString) {
		prompt = getPatterns().barePrompt
	}
	lines := make([]line, len(texts))
	for i, text := range texts {
		lines[i] = line{file: file, source: text, number: i + 1, promptLength: len(prompt.FindString(text))}
	}
	return lines
}

// A sourceText concatenates segments of lines and records the origin of each.
type sourceText struct {
	text     strings.Builder
	segments []segment
}

type segment struct {
	line *line
	// lineOffset and textOffset are the start of the segment in its line and in the sourceText.
	lineOffset, textOffset int
}

func (p *sourceText) addSegment(source *line, lineOffset int, text string) {
	p.segments = append(p.segments, segment{source, lineOffset, p.text.Len()})
	p.text.WriteString(text)
}

// A position is a byte offset in a sourceText.
type position struct {
	input  *sourceText
	offset int
}

func (p position) findSegment() segment {
	segments := p.input.segments
	return segments[sort.Search(len(segments), func(i int) bool { return segments[i].textOffset > p.offset })-1]
}

func (p position) getLineNumber() int { return p.findSegment().line.number }

func (p position) newError(format string, arguments ...any) *InputError {
	segment := p.findSegment()
	return segment.line.newErrorAt(segment.lineOffset+p.offset-segment.textOffset, format, arguments...)
}
