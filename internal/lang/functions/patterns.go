package functions

import (
	"fmt"
	"regexp"
	"time"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/java"
	"github.com/hbrun/hbrun/internal/lang/value"
)

// definePatternFunctions returns the functions that take a format string or a regular expression.
func definePatternFunctions() functionTable {
	return functionTable{
		"format":       {Params: params{newPatternParam(java.CompileFormat), nil}, Optional: 1, Variadic: true, CheckConstants: checkFormatArguments, Run: formatArguments},
		"regexExtract": {Params: params{ConvertText, newPatternParam(regexp.Compile), nil}, Optional: 1, Run: extractGroup},
	}
}

// newPatternParam returns a Param that converts text to an opaque pattern.
func newPatternParam[Pattern any](compile func(string) (Pattern, error)) expression.Param {
	return func(v value.Value, _ *time.Location) (value.Value, error) {
		text, err := v.ToText()
		if err != nil {
			return v, err
		}
		if len(text) > expression.MaxPatternLength {
			return v, expression.ErrPatternTooLong
		}
		pattern, err := compile(text)
		return value.NewOpaque(pattern), err
	}
}

func checkFormatArguments(arguments []value.Value) error {
	if arguments[0].IsNil() {
		return nil
	}
	if expected := len(arguments[0].GetOpaque().(*java.Format).Specifiers); expected != len(arguments)-1 {
		return fmt.Errorf("the number of arguments after the pattern is %d, expected %d", len(arguments)-1, expected)
	}
	return nil
}

func formatArguments(c call) value.Value {
	const initialCapacity = 40
	c.CheckError(checkFormatArguments(c.Args))
	format, out := c.Args[0].GetOpaque().(*java.Format), c.AllocateBuffer(initialCapacity)
	for i := 0; i < len(format.Specifiers) && len(out) <= value.MaxTextLength; i++ {
		specifier, argument := &format.Specifiers[i], c.Args[i+1]
		out = append(out, specifier.Prefix...)
		switch specifier.Conversion {
		case 's':
			out = specifier.AppendText(out, c.MustValue(ConvertText(argument, nil)).GetText())
		case 'f':
			out = specifier.AppendDouble(out, c.MustValue(convertFiniteFloat(argument, nil)).GetFloat())
		default:
			out = specifier.AppendLong(out, c.MustValue(convertInt(argument, nil)).GetInt())
		}
	}
	out = append(out, format.Suffix...)
	newChargedText(c, out, nil)
	return c.CommitBuffer(out)
}

func extractGroup(c call) value.Value {
	text, pattern := c.Args[0].GetText(), c.Args[1].GetOpaque().(*regexp.Regexp)
	group := min(1, pattern.NumSubexp())
	if len(c.Args) > 2 {
		index, err := c.Args[2].ToInt()
		if err != nil {
			index = int64(pattern.SubexpIndex(c.MustValue(ConvertText(c.Args[2], nil)).GetText()))
		}
		if index < 0 || index > int64(pattern.NumSubexp()) {
			c.Failf("the pattern %s has no group %s", value.NewText(pattern.String()), c.Args[2])
		}
		group = int(index)
	}
	// The worst-case cost is the text length multiplied by the pattern length.
	const bytesPerStep = 32
	c.ChargeSteps(len(text) * len(pattern.String()) / bytesPerStep)
	if match := pattern.FindStringSubmatchIndex(text); match != nil && match[2*group] >= 0 {
		return value.NewText(text[match[2*group]:match[2*group+1]])
	}
	return value.Nil
}
