package inverse

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// getSpecifierPattern matches the specifiers of format that have an inverse: the flag, the width and the conversion.
var getSpecifierPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([-0]?)([0-9]*)([sdxX%])`) })

// addFormat completes t, a call of format, as the concatenation of the pattern's literals and specifiers.
func (b *Builder) addFormat(n namespace, t *term, args []*term) *term {
	pattern, isConstant := args[0].getConstantText()
	var parts []*term
	for operands := args[1:]; isConstant; {
		literal, rest, hasSpecifier := strings.Cut(pattern, "%")
		if literal != "" {
			parts = append(parts, b.addConstant(value.NewText(literal)))
		}
		if !hasSpecifier {
			return b.addConcat(t, parts)
		}
		match := getSpecifierPattern().FindStringSubmatch(rest)
		if match == nil || len(operands) == 0 && match[0] != "%" {
			break
		}
		pattern = rest[len(match[0]):]
		if match[0] == "%" {
			parts = append(parts, b.addConstant(value.NewText("%")))
			continue
		}
		parts, operands = append(parts, b.addSpecifier(n, match[1], match[2], match[3], operands[0])), operands[1:]
	}
	t.kind = value.TextKind
	return b.addCall(n, t, "format", args...)
}

func (b *Builder) addSpecifier(n namespace, flag, widthText, conversion string, operand *term) *term {
	width, _ := strconv.Atoi(widthText)
	widthTerm, space := b.addConstant(value.NewInt(width)), b.addConstant(value.NewText(" "))
	switch {
	case width == 0 && (conversion == "s" || conversion == "d"):
		if conversion == "d" {
			operand.inferKind(value.IntKind)
		}
		return operand
	case conversion != "s":
		return b.addCall(n, &term{}, "%"+strings.ToLower(conversion), operand, widthTerm)
	case flag == "-":
		return b.addCall(n, &term{}, "padRight", operand, widthTerm, space)
	}
	return b.addCall(n, &term{}, "padLeft", operand, widthTerm, space)
}
