package filter

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase/filter/javaregex"
	"github.com/hbrun/hbrun/internal/support/suggest"
)

type argument struct {
	text     string
	offset   int
	isQuoted bool
}

// An argumentReader converts a filter's arguments, in order, to the requested types.
type argumentReader struct {
	parser    *parser
	remaining []argument
	last      argument
}

func (a *argumentReader) hasNext() bool { return len(a.remaining) > 0 }

func (a *argumentReader) readArgument() argument {
	a.last, a.remaining = a.remaining[0], a.remaining[1:]
	return a.last
}

// rejectLast records an error at the position of the most recently read argument.
func (a *argumentReader) rejectLast(format string, values ...any) {
	a.parser.recordError(a.last.offset, "", format, values...)
}

func (a *argumentReader) readUnquoted(description string) string {
	if a.readArgument().isQuoted {
		a.rejectLast("%s must not be quoted", description)
	}
	return a.last.text
}

func (a *argumentReader) readBytes() []byte {
	if !a.readArgument().isQuoted {
		a.rejectLast("%.40q must be enclosed in single quotes", a.last.text)
	}
	return []byte(a.last.text)
}

func (a *argumentReader) readBool() bool {
	text := strings.ToLower(a.readUnquoted("true or false"))
	if text != "true" && text != "false" {
		a.rejectLast("invalid boolean %.40q: expected true or false", a.last.text)
	}
	return text == "true"
}

func (a *argumentReader) readInt64(maxValue int64) int64 {
	number, err := strconv.ParseUint(a.readUnquoted("a number"), 10, 63)
	if err != nil || int64(number) > maxValue {
		a.rejectLast("invalid number %.40q: expected an integer from 0 to %d", a.last.text, maxValue)
	}
	return int64(number)
}

func (a *argumentReader) readInt32() int32 { return int32(a.readInt64(math.MaxInt32)) }

func (a *argumentReader) readRange() Range {
	return Range{Start: a.readBytes(), IncludeStart: a.readBool(), Stop: a.readBytes(), IncludeStop: a.readBool()}
}

func (a *argumentReader) readOperator() Operator {
	index := slices.Index(operatorNames, a.readUnquoted("an operator"))
	if index < 0 {
		a.rejectLast("invalid operator %.40q: expected one of %s", a.last.text, strings.Join(operatorNames, " "))
	}
	return Operator(max(index, 0))
}

// readUnrestrictedComparison accepts every combination of operator and comparator, as
// DependentColumnFilter does.
func (a *argumentReader) readUnrestrictedComparison() Comparison {
	operator := a.readOperator()
	name, operand, found := strings.Cut(string(a.readBytes()), ":")
	index := slices.Index(comparatorNames, name)
	switch {
	case !found:
		a.rejectLast("%.40q has no comparator: expected 'comparator:value', such as 'binary:value'", name)
	case index < 0:
		a.parser.recordError(a.last.offset+1, suggest.FindNearest(name, comparatorNames), "unknown comparator %.40q", name)
	}
	comparison := Comparison{Operator: operator, Comparator: Comparator(max(index, 0)), Operand: []byte(operand)}
	switch comparison.Comparator {
	case Long:
		number, err := strconv.ParseInt(operand, 10, 64)
		if err != nil {
			a.rejectLast("%.40q is not a 64-bit integer", operand)
		}
		comparison.Operand = binary.BigEndian.AppendUint64(nil, uint64(number))
	case BigDecimal:
		comparison.Operand, found = parseDecimal(operand)
		if !found {
			a.rejectLast("%.40q is not a decimal number of at most %d digits, such as -1.50 or 15E-1", operand, maxDecimalLength)
		}
	case BinaryComponent:
		offsetText, component, hasComponent := strings.Cut(operand, ":")
		offset, err := strconv.ParseUint(offsetText, 10, 31)
		if err != nil || !hasComponent {
			a.rejectLast("%.40q has no offset: expected 'binarycomponent:offset:value', such as 'binarycomponent:4:ab'", operand)
		}
		comparison.Offset, comparison.Operand = int32(offset), []byte(component)
	case Null:
		if operand != "" {
			a.rejectLast("the comparator null has the value %.40q: expected 'null:'", operand)
		}
	case Regex, RegexNoCase, RegexLatin1, RegexASCII:
		if err := javaregex.ValidatePattern(operand); err != nil {
			a.rejectLast("invalid Java regular expression: %v", err)
		}
	}
	return comparison
}

func (a *argumentReader) readComparison() Comparison {
	c := a.readUnrestrictedComparison()
	if !c.Comparator.isOrdered() && c.Operator != Equal && c.Operator != NotEqual && c.Operator != NoOp {
		a.rejectLast("the comparator %s supports only the operators = and !=", c.Comparator)
	}
	return c
}
