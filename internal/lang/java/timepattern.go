package java

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// A TimePattern is a compiled pattern of DateTimeFormatter, in English. It is safe for concurrent use.
type TimePattern struct {
	source   string
	elements []element
}

type style int

const (
	literalStyle style = iota
	numberStyle
	yearStyle      // a number that may have a sign
	shortYearStyle // two digits, read as 2000 to 2099
	fractionStyle
	nameStyle
	offsetStyle
)

// An element is literal text, or a run of one pattern letter.
type element struct {
	style style
	field field
	text  string // the literal, or the text for a zero offset
	// width and maxWidth are the minimum and maximum digit counts. For an offset, width is the number of pattern letters,
	// which selects the format.
	width, maxWidth int
	names           []string // indexed by the field's value
}

const maxDigits = 9

// CompileTimePattern parses a pattern such as yyyy-MM-dd'T'HH:mm:ss.SSSXXX.
func CompileTimePattern(pattern string) (*TimePattern, error) {
	compiled := &TimePattern{source: pattern}
	for rest := pattern; rest != ""; {
		next, length, err := cutElement(rest)
		if err != nil {
			return nil, fmt.Errorf("time pattern %q: %w", pattern, err)
		}
		compiled.elements = append(compiled.elements, next)
		rest = rest[length:]
	}
	return compiled, nil
}

func cutElement(pattern string) (next element, length int, err error) {
	switch first := pattern[0]; {
	case first == '\'':
		return cutQuoted(pattern)
	case 'a' <= first && first <= 'z' || 'A' <= first && first <= 'Z':
		length = len(pattern) - len(strings.TrimLeft(pattern, pattern[:1]))
		next, err = getLetterElement(first, length)
		return next, length, err
	case strings.IndexByte("[]{}#", first) >= 0:
		return element{}, 0, fmt.Errorf("%c is not supported; for literal text, write '%[1]c'", first)
	}
	return element{text: pattern[:1]}, 1, nil
}

func cutQuoted(pattern string) (element, int, error) {
	for end := 1; end < len(pattern); end++ {
		switch {
		case strings.HasPrefix(pattern[end:], "''"):
			end++
		case pattern[end] == '\'' && end == 1:
			return element{text: "'"}, 2, nil
		case pattern[end] == '\'':
			return element{text: strings.ReplaceAll(pattern[1:end], "''", "'")}, end + 1, nil
		}
	}
	return element{}, 0, errors.New("unterminated quote")
}

// listLetterForms returns the elements for letter, indexed by its repeat count minus one.
func listLetterForms(letter byte) []element {
	switch letter {
	case 'y':
		return listYearForms(yearOfEra)
	case 'u':
		return listYearForms(year)
	case 'Y':
		return listYearForms(weekBasedYear)
	case 'M', 'L':
		return append(listNumberForms(month, 2), listNameForms(month, func(n int) string { return time.Month(n + 1).String() }, 12)...)
	case 'E':
		names := listWeekdayForms()
		return append([]element{names[0], names[0]}, names...)
	case 'e':
		return append(listNumberForms(weekday, 2), listWeekdayForms()...)
	case 'Q', 'q':
		return append(listNumberForms(quarter, 2), newNameElement(quarter, "", "Q1", "Q2", "Q3", "Q4"))
	case 'G':
		short := newNameElement(era, "BC", "AD")
		return []element{short, short, short, newNameElement(era, "Before Christ", "Anno Domini")}
	case 'a':
		return []element{newNameElement(amPM, "AM", "PM")}
	case 'S':
		return listFractionForms()
	case 'X':
		return listOffsetForms("Z", "Z", "Z", "Z", "Z")
	case 'x':
		return listOffsetForms("+00", "+0000", "+00:00", "+0000", "+00:00")
	case 'Z':
		plain := listLetterForms('x')[1]
		return []element{plain, plain, plain}
	}
	return listNumericLetterForms(letter)
}

func listNumericLetterForms(letter byte) []element {
	if index := strings.IndexByte("dHkKhmsw", letter); index >= 0 {
		fields := [...]field{dayOfMonth, hourOfDay, clockHourOfDay, hourOfHalfDay, clockHourOfHalfDay, minute, second, weekOfYear}
		return listNumberForms(fields[index], 2)
	}
	switch letter {
	case 'D':
		return listNumberForms(dayOfYear, 3)
	case 'W':
		return listNumberForms(weekOfMonth, 1)
	case 'F':
		return listNumberForms(weekdayInMonth, 1)
	case 'A':
		return listNumberForms(millisecondOfDay, maxDigits)
	case 'n':
		return listNumberForms(nanosecond, maxDigits)
	}
	return nil
}

func getLetterElement(letter byte, count int) (element, error) {
	forms := listLetterForms(letter)
	switch {
	case len(forms) == 0:
		return element{}, fmt.Errorf("the letter %c is not supported; for literal text, write '%[1]c'", letter)
	case count > len(forms):
		return element{}, fmt.Errorf("%s is not supported; the maximum repeat count of %c is %d",
			strings.Repeat(string(letter), count), letter, len(forms))
	}
	return forms[count-1], nil
}

func listNumberForms(f field, maxWidth int) []element {
	forms := make([]element, maxWidth)
	for i := range forms {
		forms[i] = element{style: numberStyle, field: f, width: i + 1, maxWidth: maxWidth}
	}
	return forms
}

func listYearForms(f field) []element {
	forms := listNumberForms(f, maxDigits)
	for i := range forms {
		forms[i].style = yearStyle
	}
	forms[1].style, forms[1].maxWidth = shortYearStyle, 2
	return forms
}

func listFractionForms() []element {
	forms := listNumberForms(nanosecond, maxDigits)
	for i := range forms {
		forms[i].style, forms[i].maxWidth = fractionStyle, forms[i].width
	}
	return forms
}

func listOffsetForms(zeros ...string) []element {
	forms := make([]element, len(zeros))
	for i, zero := range zeros {
		forms[i] = element{style: offsetStyle, field: offsetSeconds, text: zero, width: i + 1}
	}
	return forms
}

func newNameElement(f field, names ...string) element {
	return element{style: nameStyle, field: f, names: names}
}

// listNameForms returns the abbreviated and the full name elements for a 1-based field.
func listNameForms(f field, getName func(index int) string, count int) []element {
	short, full := newNameElement(f, ""), newNameElement(f, "")
	for i := range count {
		short.names, full.names = append(short.names, getName(i)[:3]), append(full.names, getName(i))
	}
	return []element{short, full}
}

func listWeekdayForms() []element {
	return listNameForms(weekday, func(n int) string { return time.Weekday(n).String() }, daysInWeek)
}

// getOffsetSeparator returns the separator between the hours, minutes and seconds of an offset.
func (e *element) getOffsetSeparator() string {
	if e.width == 3 || e.width == 5 {
		return ":"
	}
	return ""
}

// getOffsetPartCounts returns how many of hours, minutes and seconds an offset requires and allows.
func (e *element) getOffsetPartCounts() (minParts, maxParts int) {
	return min(e.width, 2), max(2, min(e.width-1, 3))
}
