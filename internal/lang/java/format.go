package java

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// A Format is a compiled pattern of Java's String.format.
type Format struct {
	Specifiers []FormatSpecifier
	// Suffix is the literal text after the last specifier.
	Suffix string
}

// A FormatSpecifier formats one argument.
type FormatSpecifier struct {
	// Prefix is the literal text before the specifier.
	Prefix string
	// Conversion is one of s, d, x, X, o and f.
	Conversion byte

	flags            string
	width, precision int // precision is -1 if it is omitted
}

var flagsByConversion = map[byte]string{'s': "-", 'd': "-0+ ,", 'f': "-0+ ,", 'x': "-0", 'X': "-0", 'o': "-0"}

// CompileFormat rejects the specifiers that Java rejects, and those that FormatSpecifier does not implement.
func CompileFormat(pattern string) (*Format, error) {
	format := &Format{}
	for {
		literal, rest, found := strings.Cut(pattern, "%")
		format.Suffix += literal
		if !found {
			return format, nil
		}
		length := min(len(rest), 1+len(rest)-len(strings.TrimLeft(rest, "-+ ,.#($<0123456789")))
		pattern = rest[length:]
		if rest[:length] == "%" {
			format.Suffix += "%"
			continue
		}
		specifier, err := parseSpecifier(rest[:length])
		if err != nil {
			return nil, err
		}
		specifier.Prefix, format.Suffix = format.Suffix, ""
		format.Specifiers = append(format.Specifiers, specifier)
	}
}

func parseSpecifier(text string) (s FormatSpecifier, _ error) {
	if text == "" || flagsByConversion[text[len(text)-1]] == "" {
		return s, fmt.Errorf("the specifier %q is not supported: use %%s, %%d, %%x, %%X, %%o, %%f or %%%%", "%"+text)
	}
	options := text[:len(text)-1]
	numbers := strings.TrimLeft(options, "-0+ ,")
	s = FormatSpecifier{Conversion: text[len(text)-1], flags: options[:len(options)-len(numbers)], precision: -1}
	widthText, precisionText, hasPrecision := strings.Cut(numbers, ".")
	width, err := strconv.ParseUint("0"+widthText, 10, 16)
	s.width = int(width)
	if hasPrecision && err == nil {
		var precision uint64
		precision, err = strconv.ParseUint(precisionText, 10, 16)
		s.precision = int(precision)
	}
	switch {
	case err != nil:
		return s, fmt.Errorf("the specifier %q is not supported: expected flags, a width and a precision of at most %d", "%"+text, math.MaxUint16)
	case strings.Trim(s.flags, flagsByConversion[s.Conversion]) != "", hasPrecision && s.Conversion != 'f' && s.Conversion != 's',
		s.hasFlag('-') && s.hasFlag('0'), s.hasFlag('+') && s.hasFlag(' '), s.width == 0 && strings.ContainsAny(s.flags, "-0"):
		return s, fmt.Errorf("the specifier %q has a combination of options that Java rejects", "%"+text)
	}
	return s, nil
}

func (s *FormatSpecifier) hasFlag(flag byte) bool { return strings.IndexByte(s.flags, flag) >= 0 }

// AppendText implements %s. As in Java, the width and the precision count UTF-16 code units.
func (s *FormatSpecifier) AppendText(dst []byte, text string) []byte {
	length := 0
	for i, r := range text {
		if s.precision >= 0 && length+utf16.RuneLen(r) > s.precision {
			text = text[:i]
			break
		}
		length += utf16.RuneLen(r)
	}
	padding := strings.Repeat(" ", max(0, s.width-length))
	if s.hasFlag('-') {
		return append(append(dst, text...), padding...)
	}
	return append(append(dst, padding...), text...)
}

// AppendLong implements %d, %x, %X and %o for a Java long.
func (s *FormatSpecifier) AppendLong(dst []byte, n int64) []byte {
	switch s.Conversion {
	case 'x':
		return s.appendNumber(dst, false, strconv.FormatUint(uint64(n), 16), "")
	case 'X':
		return s.appendNumber(dst, false, strings.ToUpper(strconv.FormatUint(uint64(n), 16)), "")
	case 'o':
		return s.appendNumber(dst, false, strconv.FormatUint(uint64(n), 8), "")
	}
	return s.appendNumber(dst, n < 0, strings.TrimPrefix(strconv.FormatInt(n, 10), "-"), "")
}

// AppendDouble implements %f for a finite f. Java rounds the shortest decimal form half up, not the exact binary value.
func (s *FormatSpecifier) AppendDouble(dst []byte, f float64) []byte {
	const defaultPrecision = 6
	precision := s.precision
	if precision < 0 {
		precision = defaultPrecision
	}
	integer, fraction, _ := strings.Cut(strconv.FormatFloat(math.Abs(f), 'f', -1, 64), ".")
	digits, pointIndex := RoundDigits(integer+fraction, int64(len(integer)), len(integer)+precision)
	digits += strings.Repeat("0", int(pointIndex)+precision-len(digits))
	return s.appendNumber(dst, math.Signbit(f), digits[:pointIndex], strings.TrimSuffix("."+digits[pointIndex:], "."))
}

func (s *FormatSpecifier) appendNumber(dst []byte, isNegative bool, integer, fraction string) []byte {
	sign := strings.Trim(s.flags, "-0,")
	if isNegative {
		sign = "-"
	}
	digits := []byte(integer + fraction)
	for i := len(integer) - 3; i > 0 && s.hasFlag(','); i -= 3 {
		digits = slices.Insert(digits, i, ',')
	}
	if s.hasFlag('0') {
		sign += strings.Repeat("0", max(0, s.width-len(sign)-len(digits)))
	}
	padder := FormatSpecifier{flags: s.flags, width: s.width, precision: -1}
	return padder.AppendText(dst, sign+string(digits))
}
