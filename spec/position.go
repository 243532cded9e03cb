package spec

import (
	"fmt"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"
)

// A File is the text of a scenario file, as UTF-8 without a byte-order mark.
type File struct {
	Path string
	Text string

	indexOnce sync.Once
	lines     []lineSpan
	// checkpoints has the byte offset of every checkpointInterval-th character, so that a column of a long line is found
	// without counting from the start of the line.
	checkpoints []int32
}

const checkpointInterval = 32

type lineSpan struct{ start, end, firstCharacter int32 }

// lineBreaks are the characters that terminate a line in YAML. CRLF counts as one terminator.
const lineBreaks = "\r\n\u0085\u2028\u2029"

func (f *File) buildIndex() {
	var line lineSpan
	character := int32(0)
	for at, r := range f.Text {
		if character%checkpointInterval == 0 {
			f.checkpoints = append(f.checkpoints, int32(at))
		}
		character++
		if (r < ' ' || r >= utf8.RuneSelf) && strings.ContainsRune(lineBreaks, r) {
			line.end = int32(at)
			if r != '\n' || at == 0 || f.Text[at-1] != '\r' {
				f.lines = append(f.lines, line)
			}
			line = lineSpan{start: int32(at + utf8.RuneLen(r)), firstCharacter: character}
		}
	}
	line.end = int32(len(f.Text))
	f.lines = append(f.lines, line)
}

func (f *File) getLineSpan(number int) lineSpan {
	f.indexOnce.Do(f.buildIndex)
	if number < 1 || number > len(f.lines) {
		return lineSpan{start: int32(len(f.Text)), end: int32(len(f.Text))}
	}
	return f.lines[number-1]
}

// PosAt returns the position of a byte offset in Text.
func (f *File) PosAt(offset int) Pos {
	f.indexOnce.Do(f.buildIndex)
	number := sort.Search(len(f.lines), func(i int) bool { return int(f.lines[i].start) > offset })
	character := 0
	if checkpoint := sort.Search(len(f.checkpoints), func(i int) bool { return int(f.checkpoints[i]) > offset }) - 1; checkpoint >= 0 {
		character = checkpoint*checkpointInterval + utf8.RuneCountInString(f.Text[f.checkpoints[checkpoint]:offset])
	}
	return Pos{File: f, Line: number, Column: character - int(f.lines[number-1].firstCharacter) + 1}
}

// Pos is a position in a file. Line and Column are 1-based, and zero if only the file is known. Column counts
// characters.
type Pos struct {
	File         *File
	Line, Column int
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File.Path
	}
	return fmt.Sprintf("%s:%d:%d", p.File.Path, p.Line, p.Column)
}

// GetSourceLine returns the text of line p.Line.
func (p Pos) GetSourceLine() string {
	line := p.File.getLineSpan(p.Line)
	return p.File.Text[line.start:line.end]
}

// GetOffset returns the byte offset of p in p.File.Text.
func (p Pos) GetOffset() int {
	line := p.File.getLineSpan(p.Line)
	character := int(line.firstCharacter) + max(p.Column-1, 0)
	if line.start == line.end || character/checkpointInterval >= len(p.File.checkpoints) {
		return int(line.end)
	}
	offset := int(p.File.checkpoints[character/checkpointInterval])
	for range character % checkpointInterval {
		_, size := utf8.DecodeRuneInString(p.File.Text[offset:])
		offset += size
	}
	return min(offset, int(line.end))
}

// getRemainingText returns the text from p to the end of the file.
func (p Pos) getRemainingText() string { return p.File.Text[p.GetOffset():] }

// Origin is the position and error state of a decoded mapping.
type Origin struct {
	Pos
	// HasErrors is true if the mapping contains an error, so a nil field may be invalid rather than absent.
	HasErrors bool
}

func (o *Origin) getOrigin() *Origin { return o }
