package inverse

import (
	"fmt"
	"strings"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
)

// A part is one operand of a concatenation.
type part struct {
	origin
	*term
}

// A split is known text that is the concatenation of parts.
type split struct {
	origin
	parts []part
	slot  int
	loss  loss
	// assumesLengths gives each part its usual length, because nothing else delimits it.
	assumesLengths bool
}

func (s *split) assumeUsualLengths() (isChanged bool) {
	isChanged, s.assumesLengths = !s.assumesLengths, true
	return isChanged
}

// flattenParts appends the operands of whole, and of the concatenations in it. It merges adjacent literals.
func flattenParts(parts []part, whole part, isRoot bool) []part {
	inner := whole
	for inner.operation == aliasOperation {
		inner = part{inner.selectArgument(inner.term, 0), inner.args[0]}
	}
	// Text that has a length prefix is cut as a whole.
	if inner.operation == concatOperation && (isRoot || len(inner.listUsers("len")) == 0 && len(parts) < maxInlinedTerms) {
		for i, argument := range inner.args {
			parts = flattenParts(parts, part{inner.selectArgument(inner.term, i), argument}, false)
		}
		return parts
	}
	if text, isLiteral := whole.getConstantText(); isLiteral {
		if len(parts) > 0 && parts[len(parts)-1].isConstant {
			previous, _ := parts[len(parts)-1].getConstantText()
			parts, text = parts[:len(parts)-1], previous+text
		}
		if text == "" {
			return parts
		}
		literal := value.NewText(text)
		whole.term = &term{isConstant: true, constant: literal, expr: expression.NewConstantExpr(literal), layout: newFixedLayout(len(text))}
	}
	return append(parts, whole)
}

// A delimiter is the way in which the length of a part is found.
type delimiter int

const (
	undelimited delimiter = iota
	byLiteral
	byWidth
	byValue  // the part's value is known
	byLength // the value of len(part) is known
	byEncoding
)

func (p *planner) findLengthTerm(t *term) *term {
	for _, length := range t.resolveAliases().listUsers("len") {
		if p.known[length] {
			return length
		}
	}
	return nil
}

func (p *planner) getDelimiter(s *split, t *term) delimiter {
	_, isFixed := t.getFixedWidth()
	switch {
	case t.isConstant && t.constant.GetKind() == value.TextKind:
		return byLiteral
	case isFixed:
		return byWidth
	case p.canCompute(t):
		return byValue
	case p.findLengthTerm(t) != nil:
		return byLength
	case t.measure != nil:
		return byEncoding
	case s.assumesLengths && t.usualLength > 0:
		return byWidth
	}
	return undelimited
}

// A cutter returns the length of its part at one end of text. Any result outside of [0, len(text)] is a mismatch.
type cutter func(env *workspace, text string) int

// newCutter returns nil if the part is undelimited, or cannot be cut from the end.
func (p *planner) newCutter(s *split, cut part, isAtEnd bool) cutter {
	matchLiteral := func(text, literal string) int {
		if isAtEnd && strings.HasSuffix(text, literal) || !isAtEnd && strings.HasPrefix(text, literal) {
			return len(literal)
		}
		return -1
	}
	switch p.getDelimiter(s, cut.term) {
	case byLiteral:
		literal := cut.constant.GetText()
		return func(_ *workspace, text string) int { return matchLiteral(text, literal) }
	case byWidth:
		width, isFixed := cut.getFixedWidth()
		if !isFixed {
			width = cut.usualLength
		}
		return func(*workspace, string) int { return width }
	case byValue:
		p.computeTerms(cut.origin, cut.term)
		return func(env *workspace, text string) int {
			literal, _ := env.Fields[cut.slot].ToText() // the verification reports a nil
			return matchLiteral(text, literal)
		}
	case byLength:
		slot := p.findLengthTerm(cut.term).slot
		return func(env *workspace, _ string) int {
			length, err := env.Fields[slot].ToInt()
			if err != nil || length > unboundedLength {
				return -1
			}
			return int(max(length, -1))
		}
	case byEncoding:
		if !isAtEnd {
			return func(_ *workspace, text string) int { return cut.measure(text) }
		}
	}
	return nil
}

// addPartEquation returns the slot from which the planner reads the bytes of the part.
func (p *planner) addPartEquation(s *split, cut part) (slot int) {
	slot = p.allocateSlot()
	p.equations = append(p.equations, equation{origin: cut.origin, term: cut.term, read: newSlotReader(slot), isStored: true, loss: s.loss})
	return slot
}

// cutEnds replaces s by a split without its first or last part, if that part is delimited.
func (p *planner) cutEnds(s *split) bool {
	if len(s.parts) == 0 {
		return true // the verification reports any remaining bytes
	}
	if len(s.parts) == 1 && p.getDelimiter(s, s.parts[0].term) != byWidth {
		p.equations = append(p.equations, equation{origin: s.parts[0].origin, term: s.parts[0].term, read: newSlotReader(s.slot), isStored: true, loss: s.loss})
		return true
	}
	rest, cut, isAtEnd := *s, s.parts[0], false
	rest.parts = s.parts[1:]
	getLength := p.newCutter(s, cut, isAtEnd)
	if getLength == nil {
		rest.parts, cut, isAtEnd = s.parts[:len(s.parts)-1], s.parts[len(s.parts)-1], true
		getLength = p.newCutter(s, cut, isAtEnd)
	}
	if getLength == nil {
		return false
	}
	rest.slot = p.allocateSlot()
	textSlot, partSlot, isLast := s.slot, p.addPartEquation(s, cut), len(rest.parts) == 0
	p.splits = append(p.splits, &rest)
	p.addStep(origin{group: s.group}, func(env *workspace) error {
		text, err := env.Fields[textSlot].ToText()
		switch length := getLength(env, text); {
		case err != nil:
			return err
		case length < 0 || length > len(text) || isLast && length < len(text):
			return newCutError(cut, length, text, isAtEnd)
		case isAtEnd:
			env.Fields[rest.slot], env.Fields[partSlot] = value.NewText(text[:len(text)-length]), value.NewText(text[len(text)-length:])
		default:
			env.Fields[partSlot], env.Fields[rest.slot] = value.NewText(text[:length]), value.NewText(text[length:])
		}
		return nil
	})
	return true
}

func newCutError(cut part, length int, text string, isAtEnd bool) error {
	switch {
	case length >= 0:
		return fmt.Errorf("expected %d bytes for %s, but %s has %d", length, cut.formatSource(), value.NewText(text), len(text))
	case isAtEnd:
		return fmt.Errorf("expected %s at the end of %s", cut.formatSource(), value.NewText(text))
	}
	return fmt.Errorf("expected %s at the start of %s", cut.formatSource(), value.NewText(text))
}

func (cut part) formatSource() string {
	if cut.isConstant || cut.placeholder == nil {
		return cut.constant.String()
	}
	return formatPlaceholder(cut.placeholder)
}

// findUnseparatedParts returns two parts of s of variable length that have no literal between them.
func (p *planner) findUnseparatedParts(s *split) (first, second part, found bool) {
	for _, current := range s.parts {
		switch delimiter := p.getDelimiter(s, current.term); {
		case delimiter == byLiteral:
			first = part{}
		case first.term != nil && (delimiter == undelimited || delimiter == byEncoding):
			return first, current, true
		case delimiter == undelimited:
			first = current
		}
	}
	return first, second, false
}

// cutAtSeparators solves a split that starts and ends with undelimited parts.
func (p *planner) cutAtSeparators(s *split) bool {
	if _, _, isAmbiguous := p.findUnseparatedParts(s); isAmbiguous {
		return false
	}
	pieces := make([]piece, len(s.parts))
	for i, current := range s.parts {
		pieces[i] = piece{part: current, getLength: p.newCutter(s, current, false)}
	}
	for i, current := range s.parts {
		pieces[i].textSlot = p.addPartEquation(s, current)
		if !current.isConstant {
			pieces[i].validation = p.planValidation(current, pieces[i].textSlot)
		}
		for _, neighbor := range s.parts[max(0, i-1):min(len(s.parts), i+2)] {
			if separator, isLiteral := neighbor.getConstantText(); isLiteral && pieces[i].getLength == nil {
				pieces[i].separators = append(pieces[i].separators, separator)
			}
		}
	}
	p.addStep(origin{group: s.group}, func(env *workspace) error {
		text, err := env.Fields[s.slot].ToText()
		if err != nil {
			return err
		}
		return splitText(env, pieces, text)
	})
	return true
}
