package shellimport

import (
	"strconv"
	"strings"
)

// maxDepth limits nesting. A table definition needs three levels.
const maxDepth = 32

const rubyHint = "import supports only literals and variables and does not execute Ruby; use literal values, or import the output of describe"

// A parser parses the subset of Ruby that table definitions use: literals and variables.
type parser struct {
	position // of the next byte
	source   string
	scope    *scope
	depth    int
	// isDescribeOutput is true for the output of describe, which does not use Ruby's string escapes.
	isDescribeOutput bool
}

func newParser(text *sourceText, scope *scope) *parser {
	return &parser{position: position{input: text}, source: text.text.String(), scope: scope}
}

func (p *parser) getRemainingText() string { return p.source[p.offset:] }

// skipSpace skips whitespace and comments, and also newlines if skipNewlines is true.
func (p *parser) skipSpace(skipNewlines bool) {
	for rest := p.getRemainingText(); rest != ""; rest = p.getRemainingText() {
		switch {
		case rest[0] == ' ' || rest[0] == '\t' || skipNewlines && rest[0] == '\n':
			p.offset++
		case strings.HasPrefix(rest, "\\\n"):
			p.offset += 2
		case rest[0] == '#':
			comment, _, _ := strings.Cut(rest, "\n")
			p.offset += len(comment)
		default:
			return
		}
	}
}

func (p *parser) isAtToken(token string) bool {
	p.skipSpace(false)
	return strings.HasPrefix(p.getRemainingText(), token)
}

func (p *parser) acceptToken(token string) bool {
	found := p.isAtToken(token)
	if found {
		p.offset += len(token)
	}
	return found
}

func (p *parser) isAtStatementEnd() bool {
	return p.isAtToken("\n") || p.isAtToken(";") || p.getRemainingText() == ""
}

func isWordByte(b byte) bool {
	return b == '_' || b == '$' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

// readWord consumes an identifier or a number. It returns "" if there is none.
func (p *parser) readWord() string {
	start := p.offset
	for p.offset < len(p.source) && isWordByte(p.source[p.offset]) {
		p.offset++
	}
	return p.source[start:p.offset]
}

func (p *parser) newSyntaxError(expected string) *InputError {
	switch {
	case strings.TrimSpace(p.getRemainingText()) == "":
		end := position{p.input, len(strings.TrimRight(p.source, " \t\n"))}
		return end.newError("unexpected end of input: expected %s", expected)
	case p.isDescribeOutput:
		return p.newError("invalid describe output: expected %s", expected)
	case strings.IndexAny(p.getRemainingText(), "‘’“”") == 0:
		return p.newError("typographic quotes are not valid in Ruby").withHint(`use ' or "`)
	default:
		return p.newError("unsupported Ruby syntax: expected %s", expected).withHint(rubyHint)
	}
}

// parseSingleValue parses a value that must end the statement.
func (p *parser) parseSingleValue() (value, error) {
	parsed, err := p.parseValue()
	if err == nil && !p.isAtStatementEnd() {
		err = p.newSyntaxError("the end of the statement")
	}
	return parsed, err
}

// parseValue parses a literal, or a product of integers such as 7 * 24 * 3600.
func (p *parser) parseValue() (value, error) {
	product, err := p.parseLiteral()
	for err == nil && product.kind == numberKind && p.acceptToken("*") {
		factor, err := p.parseLiteral()
		if err != nil {
			return product, err
		}
		left, leftErr := strconv.ParseInt(product.text, 10, 64)
		right, rightErr := strconv.ParseInt(factor.text, 10, 64)
		if factor.kind != numberKind || leftErr != nil || rightErr != nil || right != 0 && left*right/right != left {
			return product, factor.newError("the factors and their product must be 64-bit integers")
		}
		product.text = strconv.FormatInt(left*right, 10)
	}
	return product, err
}

func (p *parser) parseLiteral() (literal value, err error) {
	p.skipSpace(true)
	literal.position = p.position
	p.depth++
	if p.depth > maxDepth {
		return literal, p.newError("nesting exceeds the limit of %d levels", maxDepth)
	}
	defer func() { p.depth-- }()
	switch {
	case p.isAtToken("'") || p.isAtToken(`"`):
		literal.text, err = p.parseString()
	case p.acceptToken("["):
		literal.kind = listKind
		literal.items, err = p.parseItems("]")
	case p.acceptToken("{"):
		return p.parseHash(literal.position)
	case p.acceptToken("%w"):
		return p.parseWordList(literal.position)
	default:
		return p.parseWord()
	}
	return literal, err
}

func (p *parser) parseHash(start position) (value, error) {
	items, err := p.parseItems("}")
	hash := value{position: start, kind: hashKind}
	switch {
	case err != nil || len(items) == 0:
		return hash, err
	case len(items) > 1 || items[0].kind != hashKind:
		return hash, items[0].newError("expected KEY => value between { and }")
	}
	hash.pairs = items[0].pairs
	return hash, nil
}

// parseItems parses values up to closing, or to the end of the statement if closing is empty. Consecutive
// pairs form one hash, as in Ruby.
func (p *parser) parseItems(closing string) (items []value, err error) {
	acceptClosing := func() bool {
		p.skipSpace(closing != "")
		return closing == "" && p.isAtStatementEnd() || closing != "" && p.acceptToken(closing)
	}
	for inHash := false; !acceptClosing(); p.skipSpace(true) {
		item, err := p.parseValue()
		if err != nil {
			return nil, err
		}
		if p.acceptToken("=>") {
			if !inHash {
				items, inHash = append(items, value{position: item.position, kind: hashKind}), true
			}
			if err := p.parsePair(&items[len(items)-1], item); err != nil {
				return nil, err
			}
		} else {
			items, inHash = append(items, item), false
		}
		if acceptClosing() {
			break
		}
		if !p.acceptToken(",") {
			return nil, p.newSyntaxError(strings.TrimSuffix("a comma or "+closing, " or "))
		}
		p.skipSpace(true)
		if p.getRemainingText() == "" {
			return nil, p.newSyntaxError("a value")
		}
	}
	return items, nil
}

func (p *parser) parsePair(hash *value, key value) error {
	if key.kind != stringKind {
		return key.newError("expected a hash key: a constant such as NAME, or a quoted string")
	}
	item, err := p.parseValue()
	hash.pairs = append(hash.pairs, pair{key, item})
	return err
}

// parseWordList parses the rest of %w[a b c].
func (p *parser) parseWordList(start position) (value, error) {
	list := value{position: start, kind: listKind}
	closing := "]"
	if p.acceptToken("(") {
		closing = ")"
	} else if !p.acceptToken("[") {
		return list, p.newSyntaxError("[ or (")
	}
	words, _, closed := strings.Cut(p.getRemainingText(), closing)
	if !closed || strings.Contains(words, `\`) {
		return list, start.newError("expected words without a backslash, then %s", closing)
	}
	p.offset += len(words) + len(closing)
	for word := range strings.FieldsSeq(words) {
		list.items = append(list.items, value{position: start, text: word})
	}
	return list, nil
}

// parseWord parses a number, a keyword, a variable or a shell constant.
func (p *parser) parseWord() (value, error) {
	start := p.position
	sign := ""
	if p.acceptToken("-") {
		sign = "-"
	}
	word := sign + p.readWord()
	if number, err := strconv.ParseInt(word, 0, 64); err == nil {
		return value{position: start, kind: numberKind, text: strconv.FormatInt(number, 10)}, nil
	}
	if known, ok := p.scope.variables[word]; ok {
		return known, p.scope.chargeExpansion(start, known.estimateSize())
	}
	switch isConstant := word != "" && 'A' <= word[0] && word[0] <= 'Z'; {
	case word == "true" || word == "false":
		return value{position: start, kind: booleanKind, text: word}, nil
	case word == "nil":
		return value{position: start, kind: nilKind}, nil
	case isConstant && (p.isAtToken("=>") || word == "NONE" || word == "TTL"): // The value of each constant is its name.
		return value{position: start, text: word}, nil
	case isConstant && !p.isDescribeOutput && strings.IndexAny(p.getRemainingText(), ",}\n") == 0:
		return value{}, start.newError("%s is not defined", word).withHint("if it is a string, write '" + word + "'")
	}
	if word == "" || strings.TrimSpace(p.getRemainingText()) != "" {
		p.position = start
	}
	return value{}, p.newSyntaxError("a value")
}
