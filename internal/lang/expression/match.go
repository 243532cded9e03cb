package expression

import (
	"fmt"
	"regexp"

	"github.com/hbrun/hbrun/internal/lang/value"
)

func (c *compiler) compileMatch(location, patternAt site, left, right node) evaluator {
	matches := c.compileMatcher(patternAt, right)
	return func(env *Env) value.Value {
		text, pattern := left.eval(env).RestoreText(), right.eval(env).RestoreText()
		// The worst-case cost is the text length multiplied by the pattern length.
		env.chargeSteps(location, int(text.EstimateSize()/bytesPerStep*min(pattern.EstimateSize(), MaxPatternLength)))
		return location.mustValue(matches(text, pattern))
	}
}

func (c *compiler) compileMatcher(location site, pattern node) operation {
	var constantRegexp *regexp.Regexp
	if pattern.isConstant && pattern.eval(nil).GetKind() == value.TextKind {
		var err error
		constantRegexp, err = compilePattern(pattern.eval(nil).GetText())
		if err != nil {
			c.ReportDiagnostic(location.newDiagnostic("%v", err))
		}
	}
	return func(text, pattern value.Value) (value.Value, error) {
		compiled := constantRegexp
		if err := checkTextOperands(text, pattern); err != nil {
			return value.Nil, err
		} else if compiled == nil {
			compiled, err = compilePattern(pattern.GetText())
			if err != nil {
				return value.Nil, err
			}
		}
		return value.NewBool(compiled.MatchString(text.GetText())), nil
	}
}

// MaxPatternLength is the maximum length of a regular expression or time pattern, in bytes.
const MaxPatternLength = 16 << 10

// ErrPatternTooLong is returned for a pattern longer than MaxPatternLength.
var ErrPatternTooLong = fmt.Errorf("the pattern is longer than the limit of %d KiB", MaxPatternLength>>10)

func compilePattern(pattern string) (*regexp.Regexp, error) {
	if len(pattern) > MaxPatternLength {
		return nil, ErrPatternTooLong
	}
	return regexp.Compile(pattern)
}
