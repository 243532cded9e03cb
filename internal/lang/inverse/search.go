package inverse

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// planValidation returns steps that fail if the part cannot have produced the text in slot.
func (p *planner) planValidation(candidate part, slot int) []step {
	nested := p.forkPlanner()
	nested.equations = []equation{{origin: candidate.origin, term: candidate.term, read: newSlotReader(slot), isStored: true}}
	nested.solveEquations()
	if inner := candidate.resolveAliases(); inner.expr != nil && nested.canComputeAll(inner.reads) {
		nested.computeTerms(candidate.origin, inner.reads...)
		nested.addStep(candidate.origin, func(env *workspace) error {
			if encoded, _, err := inner.expr.AppendBytes(env.Env, nil); err != nil || string(encoded) != env.Fields[slot].GetText() {
				return errors.ErrUnsupported // only the failure matters
			}
			return nil
		})
	}
	return nested.steps
}

// A piece is a part whose position is found by a search.
type piece struct {
	part
	getLength  cutter
	textSlot   int
	validation []step
	// separators are the literals next to an undelimited part.
	separators []string
}

// A strictness is a rule that excludes some of the ways to split a text.
type strictness int

const (
	anyPieces strictness = iota
	// plausiblePieces also excludes binary data that contains its separator. Otherwise a separator byte in the encoding
	// of a number, after the real separator, would make a key ambiguous.
	plausiblePieces
	validPieces
)

// maxSplitAttempts bounds the search in a text that has very many separators.
const maxSplitAttempts = 100_000

// A search enumerates the ways to split a text into pieces.
type search struct {
	env        *workspace
	pieces     []piece
	strictness strictness
	// stopAt is the number of the solution that is left in the slots.
	stopAt, solutionCount, attemptCount int
}

// splitText stores the bytes of each piece in its slot, if exactly one split is valid.
func splitText(env *workspace, pieces []piece, text string) error {
	findSolutions := func(strictness strictness, stopAt int) int {
		s := search{env: env, pieces: pieces, strictness: strictness, stopAt: stopAt}
		s.matchPieces(0, text)
		if s.attemptCount > maxSplitAttempts {
			return stopAt
		}
		return s.solutionCount
	}
	for _, strictness := range []strictness{anyPieces, plausiblePieces, validPieces} {
		switch solutionCount := findSolutions(strictness, 2); {
		case solutionCount == 1:
			findSolutions(strictness, 1)
			return nil
		case solutionCount > 1 && strictness != anyPieces:
			return fmt.Errorf("%s is ambiguous: it can be split into %s in several ways, because a field contains a separator", value.NewText(text), formatPieces(pieces))
		}
	}
	return fmt.Errorf("%s cannot be split into %s", value.NewText(text), formatPieces(pieces))
}

func formatPieces(pieces []piece) string {
	sources := make([]string, len(pieces))
	for i, piece := range pieces {
		sources[i] = piece.formatSource()
	}
	return strings.Join(slices.Compact(sources), " ")
}

// matchPieces reports whether the search has ended.
func (s *search) matchPieces(index int, text string) (isDone bool) {
	if index == len(s.pieces) {
		if text == "" && s.arePiecesAllowed() {
			s.solutionCount++
		}
		return s.solutionCount == s.stopAt
	}
	current := &s.pieces[index]
	minLength, maxLength := current.minLength, min(current.maxLength, len(text))
	if current.getLength != nil {
		minLength = current.getLength(s.env, text)
		maxLength = min(minLength, len(text))
	} else if index == len(s.pieces)-1 {
		minLength = max(minLength, len(text))
	}
	for length := max(0, minLength); length <= maxLength; length++ {
		if current.getLength == nil && index+1 < len(s.pieces) && s.pieces[index+1].isConstant {
			distance := strings.Index(text[length:], current.separators[len(current.separators)-1])
			length += distance
			if distance < 0 || length > maxLength {
				break
			}
		}
		s.attemptCount++
		s.env.Fields[current.textSlot] = value.NewText(text[:length])
		if s.attemptCount > maxSplitAttempts || s.matchPieces(index+1, text[length:]) {
			return true
		}
	}
	return false
}

func (s *search) arePiecesAllowed() bool {
	for i := 0; s.strictness != anyPieces && i < len(s.pieces); i++ {
		text := s.env.Fields[s.pieces[i].textSlot].GetText()
		s.attemptCount += len(text) / 64 // validation takes time in proportion to the length
		containsSeparator := slices.ContainsFunc(s.pieces[i].separators, func(separator string) bool { return strings.Contains(text, separator) })
		if s.strictness == plausiblePieces && containsSeparator && IsBinary(text) || runSteps(s.env, s.pieces[i].validation) != nil {
			return false
		}
	}
	return true
}

// IsBinary reports whether text has control characters, or is not UTF-8.
func IsBinary(text string) bool {
	return !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl)
}
