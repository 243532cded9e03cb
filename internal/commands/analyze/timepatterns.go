package analyze

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/result/analysis"

	"github.com/hbrun/hbrun/internal/lang/java"
	"github.com/hbrun/hbrun/spec"
)

var (
	getFormatTimeRegexp = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`formatTime\(.*?,\s*(?:"([^"]*)"|'([^']*)')\s*\)`) })
	// getPatternElementRegexp matches quoted text or a run of one relevant pattern letter.
	getPatternElementRegexp = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'[^']*'|y+|u+|M+|d+|H+|h+|K+|m+|s+|S+|a+`) })
)

// listTimePatterns returns the patterns that source passes to formatTime.
func listTimePatterns(source string) (patterns []string) {
	for _, call := range getFormatTimeRegexp().FindAllStringSubmatch(source, -1) {
		patterns = append(patterns, call[1]+call[2])
	}
	return patterns
}

func listPatternElements(pattern string) []string {
	return slices.DeleteFunc(getPatternElementRegexp().FindAllString(pattern, -1), func(element string) bool { return element[0] == '\'' })
}

// isSortablePattern also accepts a partial time, such as the hour alone, which repeats on purpose. checkClocks
// reports the 12-hour clock.
func isSortablePattern(pattern string) bool {
	const unitOrder = "yuMdaHhKmsS"
	last := 0
	for _, element := range listPatternElements(pattern) {
		unit := strings.IndexByte(unitOrder, element[0])
		if unit < last || strings.ContainsAny(element, "MdHhKms") && len(element) != 2 {
			return false
		}
		last = unit
	}
	return true
}

func hasAmbiguousHour(pattern string) bool {
	hasLetter := func(letters string) bool {
		return slices.ContainsFunc(listPatternElements(pattern), func(element string) bool { return strings.ContainsAny(element, letters) })
	}
	return hasLetter("hK") && !hasLetter("aH")
}

// checkClocks reports a 12-hour clock without an AM/PM marker in the key or in a cell.
func (d *design) checkClocks() {
	templates := []*spec.Template{d.table.Spec.Rowkey}
	for _, cell := range d.table.Spec.Cells {
		templates = append(templates, cell.Key, cell.Value.Value)
	}
	for _, template := range templates {
		if template == nil {
			continue
		}
		for _, part := range template.Parts {
			if placeholder := d.newPlaceholder(part.Placeholder); placeholder != nil {
				d.checkClock(placeholder)
			}
		}
	}
}

func (d *design) checkClock(placeholder *placeholder) {
	patterns := listTimePatterns(placeholder.expandedSource)
	index := slices.IndexFunc(patterns, hasAmbiguousHour)
	if index < 0 {
		return
	}
	pattern, err := java.CompileTimePattern(patterns[index])
	for _, w := range d.writeLogs {
		for _, eventTime := range listTimeFields(w.samples) {
			if err != nil || !slices.Contains(getIdentifierRegexp().FindAllString(placeholder.expandedSource, -1), eventTime.name) {
				continue
			}
			newTimeExample := func(s *sample) analysis.Example {
				return newExample(s.key, "%s is formatted as %s", s.formatField(eventTime.name), pattern.AppendFormat(nil, eventTime.getTime(s)))
			}
			if morning, afternoon := findAmbiguousTimes(w.samples, eventTime); afternoon != nil {
				d.addFinding(analysis.Clock, placeholder.pos, fmt.Sprintf("the pattern %s uses a 12-hour clock, so morning and afternoon times are indistinguishable", patterns[index]),
					newTimeExample(morning), newTimeExample(afternoon), "use HH, the hour of the day from 00 to 23")
			}
		}
	}
}

// findAmbiguousTimes returns an afternoon sample and the morning sample closest to 12 hours before it.
func findAmbiguousTimes(samples []*sample, eventTime timeField) (morning, afternoon *sample) {
	const noon = 12
	afternoon = findSample(samples, func(s *sample) bool { return eventTime.getTime(s).Hour() >= noon })
	if afternoon == nil {
		return nil, nil
	}
	ambiguousTime := eventTime.getTime(afternoon).Add(-noon * time.Hour)
	return slices.MinFunc(samples, func(a, b *sample) int {
		timeA, timeB := eventTime.getTime(a), eventTime.getTime(b)
		return cmp.Or(cmp.Compare(timeA.Hour()/noon, timeB.Hour()/noon), cmp.Compare(timeA.Sub(ambiguousTime).Abs(), timeB.Sub(ambiguousTime).Abs()))
	}), afternoon
}
