package java

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseTime parses text, which must match the entire pattern and be a valid date. Missing fields default to their
// minimum. Text without an offset is a local time in zone. The result is in zone.
func (p *TimePattern) ParseTime(text string, zone *time.Location) (time.Time, error) {
	parser := timeParser{rest: text}
	var t time.Time
	err := parser.readElements(p.elements)
	if err == nil {
		t, err = parser.resolveTime(zone)
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("cannot parse %q with the time pattern %q: %w", text, p.source, err)
	}
	return t, nil
}

// A timeParser contains the parsed fields and the remaining input.
type timeParser struct {
	rest   string
	values [fieldCount]int
	isSet  [fieldCount]bool
}

func (parser *timeParser) readElements(elements []element) error {
	for i := range elements {
		e, before := &elements[i], parser.rest
		if e.style == literalStyle {
			if !parser.skipPrefix(e.text) {
				return fmt.Errorf("expected %q at %s", e.text, describeRest(before))
			}
			continue
		}
		value, ok := parser.readValue(e, elements[i+1:])
		if !ok {
			return fmt.Errorf("expected the %s at %s", e.field, describeRest(before))
		}
		if parser.isSet[e.field] && parser.values[e.field] != value {
			return fmt.Errorf("the text has conflicting values for the %s", e.field)
		}
		parser.values[e.field], parser.isSet[e.field] = value, true
	}
	if parser.rest != "" {
		return fmt.Errorf("unexpected trailing text %q", parser.rest)
	}
	return nil
}

func describeRest(rest string) string {
	if rest == "" {
		return "the end"
	}
	return strconv.Quote(rest)
}

func (parser *timeParser) skipPrefix(prefix string) (found bool) {
	parser.rest, found = strings.CutPrefix(parser.rest, prefix)
	return found
}

func (parser *timeParser) readValue(e *element, following []element) (int, bool) {
	switch e.style {
	case nameStyle:
		for value, name := range e.names {
			if name != "" && parser.skipPrefix(name) {
				return value, true
			}
		}
		return 0, false
	case offsetStyle:
		return parser.readOffset(e)
	case yearStyle:
		return parser.readYear(e, countReservedDigits(following))
	}
	value, ok := parser.readNumber(e.width, e.maxWidth, countReservedDigits(following))
	switch e.style {
	case fractionStyle:
		value *= powersOfTen[maxDigits-e.width]
	case shortYearStyle:
		value += 2000
	}
	return value, ok
}

// countReservedDigits returns the number of digits that adjacent numeric elements require, such as MMdd after yyyy.
func countReservedDigits(following []element) int {
	reserved := 0
	for i := range following {
		if following[i].maxWidth == 0 {
			break
		}
		reserved += following[i].width
	}
	return reserved
}

func (parser *timeParser) readNumber(width, maxWidth, reserved int) (int, bool) {
	digits := 0
	for digits < min(len(parser.rest), maxWidth+reserved) && '0' <= parser.rest[digits] && parser.rest[digits] <= '9' {
		digits++
	}
	if digits < width {
		return 0, false
	}
	digits = max(width, digits-reserved)
	value, err := strconv.Atoi(parser.rest[:digits])
	parser.rest = parser.rest[digits:]
	return value, err == nil
}

func (parser *timeParser) readYear(e *element, reserved int) (int, bool) {
	switch {
	case parser.skipPrefix("-"):
		value, ok := parser.readNumber(e.width, e.maxWidth, reserved)
		return -value, ok && value != 0
	case e.width < signedYearWidth:
		return parser.readNumber(e.width, e.maxWidth, reserved)
	case parser.skipPrefix("+"):
		return parser.readNumber(e.width+1, e.maxWidth, reserved)
	}
	return parser.readNumber(e.width, e.width, 0)
}

func (parser *timeParser) readOffset(e *element) (int, bool) {
	const maxOffset = 18 * 3600
	sign := 1
	switch {
	case e.text == "Z" && parser.skipPrefix("Z"):
		return 0, true
	case parser.skipPrefix("-"):
		sign = -1
	case !parser.skipPrefix("+"):
		return 0, false
	}
	minParts, maxParts := e.getOffsetPartCounts()
	offset := 0
	for i, unit := range []int{3600, 60, 1}[:maxParts] {
		before := parser.rest
		separated := i == 0 || parser.skipPrefix(e.getOffsetSeparator())
		part, ok := parser.readNumber(2, 2, 0)
		if !separated || !ok || part > 59 {
			parser.rest = before
			return sign * offset, i >= minParts && offset <= maxOffset
		}
		offset += part * unit
	}
	return sign * offset, offset <= maxOffset
}

// resolveTime builds a time from the determining fields, and then validates every parsed field against it. This
// rejects 30 February, hour 25 and an inconsistent day of the week.
func (parser *timeParser) resolveTime(zone *time.Location) (time.Time, error) {
	if err := parser.checkRequiredFields(); err != nil {
		return time.Time{}, err
	}
	localTime := parser.buildDate().Add(parser.buildTimeOfDay())
	c := newCalendar(localTime)
	// The smallest field is checked first, because its overflow also changes the larger fields.
	for f := offsetSeconds - 1; f >= 0; f-- {
		if parser.isSet[f] && c.getField(f) != parser.values[f] {
			return time.Time{}, fmt.Errorf("the %s is out of range or conflicts with the other fields", f)
		}
	}
	if parser.isSet[offsetSeconds] {
		return applyOffset(localTime, parser.values[offsetSeconds], zone), nil
	}
	return resolveLocalTime(localTime, zone), nil
}

func (parser *timeParser) checkRequiredFields() error {
	hasHour := parser.isSet[hourOfDay] || parser.isSet[clockHourOfDay] || parser.isSet[millisecondOfDay]
	switch {
	case !parser.isSet[year] && !parser.isSet[yearOfEra] && parser.isSet[weekBasedYear]:
		return errors.New("Y is the week-based year, which does not determine a date; the year is y")
	case !parser.isSet[year] && !parser.isSet[yearOfEra]:
		return errors.New("the pattern has no year")
	case (parser.isSet[hourOfHalfDay] || parser.isSet[clockHourOfHalfDay]) && !parser.isSet[amPM] && !hasHour:
		return errors.New("h and K are 12-hour fields and require the letter a for AM or PM; the hour of the day is H")
	}
	return nil
}

func (parser *timeParser) getValueOrDefault(f field, defaultValue int) int {
	if parser.isSet[f] {
		return parser.values[f]
	}
	return defaultValue
}

func (parser *timeParser) buildDate() time.Time {
	y := parser.values[yearOfEra]
	if parser.getValueOrDefault(era, 1) == 0 {
		y = 1 - y
	}
	m, d := parser.getValueOrDefault(month, parser.getValueOrDefault(quarter, 1)*3-2), parser.getValueOrDefault(dayOfMonth, 1)
	if parser.isSet[dayOfYear] {
		m, d = 1, parser.values[dayOfYear]
	}
	return time.Date(parser.getValueOrDefault(year, y), time.Month(m), d, 0, 0, 0, 0, time.UTC)
}

func (parser *timeParser) buildTimeOfDay() time.Duration {
	if parser.isSet[millisecondOfDay] {
		return time.Duration(parser.values[millisecondOfDay])*time.Millisecond + time.Duration(parser.values[nanosecond])%time.Millisecond
	}
	hour := parser.values[amPM]*12 + parser.getValueOrDefault(hourOfHalfDay, parser.values[clockHourOfHalfDay]%12)
	hour = parser.getValueOrDefault(hourOfDay, parser.getValueOrDefault(clockHourOfDay, hour)%24)
	return time.Duration((hour*60+parser.values[minute])*60+parser.values[second])*time.Second + time.Duration(parser.values[nanosecond])
}

func applyOffset(localTime time.Time, offset int, zone *time.Location) time.Time {
	return localTime.Add(-time.Duration(offset) * time.Second).In(zone)
}

// resolveLocalTime returns the instant at which the local time in zone is localTime. In a gap or an overlap, Java uses
// the offset before the transition, whereas time.Date leaves the choice unspecified.
func resolveLocalTime(localTime time.Time, zone *time.Location) time.Time {
	_, offsetBefore := localTime.Add(-24 * time.Hour).In(zone).Zone()
	early := applyOffset(localTime, offsetBefore, zone)
	_, offsetAfter := early.Zone()
	late := applyOffset(localTime, offsetAfter, zone)
	if _, offset := late.Zone(); offset == offsetAfter {
		return late
	}
	return early
}
