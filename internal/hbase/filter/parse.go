package filter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/support/suggest"
)

// MaxDepth is the maximum nesting depth of AND, OR, SKIP and WHILE.
const MaxDepth = 100

// A SyntaxError describes a filter string that HBase would reject.
type SyntaxError struct {
	Offset  int // in bytes, from the start of the text
	Message string
	Hint    string // the nearest valid name, if there is one
}

func (d *SyntaxError) Error() string { return d.Message }

// ParseFilter parses a filter string. text is raw bytes, in which a quote inside a quoted string is
// doubled. Any error is a *SyntaxError.
func ParseFilter(text string) (Filter, error) {
	p := &parser{text: text}
	tree := p.parseOr()
	p.skipWhitespace()
	if p.offset < len(text) {
		p.rejectToken("AND, OR or the end of the filter")
	}
	if p.err == nil && computeDepth(tree) > MaxDepth {
		p.rejectDepth(0)
	}
	if p.err != nil {
		return nil, p.err
	}
	return tree, nil
}

// A parser is a recursive descent parser. It records the first error and then moves to the end of the
// text, which terminates every loop.
type parser struct {
	text    string
	offset  int
	nesting int
	err     *SyntaxError
}

func (p *parser) recordError(offset int, hint, format string, values ...any) {
	if p.err == nil {
		p.err = &SyntaxError{Offset: offset, Message: fmt.Sprintf(format, values...), Hint: hint}
	}
	p.offset = len(p.text)
}

func (p *parser) rejectDepth(offset int) {
	p.recordError(offset, "", "the filter exceeds the maximum nesting depth of %d", MaxDepth)
}

func (p *parser) rejectToken(expected string) {
	start := p.offset
	if start == len(p.text) {
		p.recordError(start, "", "unexpected end of filter, expected %s", expected)
		return
	}
	token := p.readWord()
	if token == "" {
		token = p.text[start : start+1]
	}
	hint := ""
	if upper := strings.ToUpper(token); upper != token && (upper == "AND" || upper == "OR") {
		hint = upper
	}
	p.recordError(start, hint, "unexpected %.40q, expected %s", token, expected)
}

func (p *parser) parseOr() Filter {
	operands := p.parseOperands("OR", p.parseAnd)
	if len(operands) == 1 {
		return operands[0]
	}
	return &Or{operands}
}

func (p *parser) parseAnd() Filter {
	operands := p.parseOperands("AND", p.parseUnary)
	if len(operands) == 1 {
		return operands[0]
	}
	return &And{operands}
}

func (p *parser) parseOperands(operator string, parseOperand func() Filter) []Filter {
	operands := []Filter{parseOperand()}
	for p.consumeWord(operator) {
		operands = append(operands, parseOperand())
	}
	return operands
}

func (p *parser) parseUnary() Filter {
	// String parenthesizes each SKIP, so a tree of MaxDepth needs twice as many parser levels.
	p.nesting++
	if p.nesting > 2*MaxDepth {
		p.rejectDepth(p.offset)
	}
	defer func() { p.nesting-- }()
	switch {
	case p.consumeWord("SKIP"):
		return &Skip{p.parseUnary()}
	case p.consumeWord("WHILE"):
		return &While{p.parseUnary()}
	case p.consumeByte('('):
		inner := p.parseOr()
		p.expectByte(')', "AND, OR or )")
		return inner
	}
	return p.parseCall()
}

func (p *parser) parseCall() Filter {
	start := p.offset
	name := p.readWord()
	if name == "" || name == "AND" || name == "OR" {
		p.offset = start
		p.rejectToken("a filter")
		return nil
	}
	index := slices.IndexFunc(catalog, func(d definition) bool { return d.name == name })
	if index < 0 {
		p.recordError(start, suggest.FindNearest(name, append(ListNames(), "SKIP", "WHILE")), "unknown filter %.40q", name)
		return nil
	}
	p.expectByte('(', "(")
	filterDefinition, reader := catalog[index], &argumentReader{parser: p, remaining: p.parseArguments()}
	if !filterDefinition.acceptsArgumentCount(len(reader.remaining)) {
		p.recordError(start, "", "%s expects (%s), but the argument count is %d", name, filterDefinition.usage, len(reader.remaining))
	}
	if p.err != nil {
		return nil
	}
	return filterDefinition.build(reader)
}

// parseArguments consumes the arguments and the closing parenthesis. As in HBase, commas are
// equivalent to whitespace.
func (p *parser) parseArguments() []argument {
	var arguments []argument
	for p.err == nil && !p.consumeByte(')') {
		switch start := p.offset; {
		case p.consumeByte(','):
		case p.consumeByte('\''):
			arguments = append(arguments, argument{text: p.parseQuotedString(start), offset: start, isQuoted: true})
		case p.readWord() != "":
			arguments = append(arguments, argument{text: p.text[start:p.offset], offset: start})
		default:
			p.rejectToken("an argument or )")
		}
	}
	return arguments
}

func (p *parser) parseQuotedString(quoteOffset int) string {
	for {
		length := strings.IndexByte(p.text[p.offset:], '\'')
		if length < 0 {
			p.recordError(quoteOffset, "", "unterminated string; to include a quote in a string, double it")
			return ""
		}
		p.offset += length + 1
		if !strings.HasPrefix(p.text[p.offset:], "'") {
			return strings.ReplaceAll(p.text[quoteOffset+1:p.offset-1], "''", "'")
		}
		p.offset++
	}
}

const whitespace = " \t\r\n"

func (p *parser) skipWhitespace() {
	p.offset = len(p.text) - len(strings.TrimLeft(p.text[p.offset:], whitespace))
}

func (p *parser) readWord() string {
	rest := p.text[p.offset:]
	if length := strings.IndexAny(rest, whitespace+"(),'"); length >= 0 {
		rest = rest[:length]
	}
	p.offset += len(rest)
	return rest
}

func (p *parser) consumeWord(word string) bool {
	p.skipWhitespace()
	start := p.offset
	if p.readWord() == word {
		return true
	}
	p.offset = start
	return false
}

func (p *parser) consumeByte(delimiter byte) bool {
	p.skipWhitespace()
	if p.offset == len(p.text) || p.text[p.offset] != delimiter {
		return false
	}
	p.offset++
	return true
}

func (p *parser) expectByte(delimiter byte, expected string) {
	if !p.consumeByte(delimiter) {
		p.rejectToken(expected)
	}
}

// GetOperands returns the direct children of an And, Or, Skip or While, and nil for any other filter.
func GetOperands(f Filter) []Filter {
	switch f := f.(type) {
	case *And:
		return f.Filters
	case *Or:
		return f.Filters
	case *Skip:
		return []Filter{f.Filter}
	case *While:
		return []Filter{f.Filter}
	}
	return nil
}

func computeDepth(f Filter) int {
	depth := 0
	for _, operand := range GetOperands(f) {
		depth = max(depth, 1+computeDepth(operand))
	}
	return depth
}
