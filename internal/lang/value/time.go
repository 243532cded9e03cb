package value

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/lang/java"
)

// isoLayouts are the accepted ISO 8601 formats. time.Parse also accepts a fraction after the seconds.
var isoLayouts = []string{
	"2006-01-02T15:04:05Z07:00", "2006-01-02T15:04:05", time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04Z07:00",
	"2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "20060102T150405Z0700", "20060102T150405",
}

// ToTime converts a time or ISO 8601 text. Text without an offset is a local time in zone.
func (v Value) ToTime(zone *time.Location) (time.Time, error) {
	if v.kind == TimeKind {
		return v.GetTime(), nil
	}
	if v.kind == TextKind {
		text := v.GetText()
		if dateLength := len(time.DateOnly); len(text) > dateLength && text[dateLength] == ' ' {
			text = text[:dateLength] + "T" + text[dateLength+1:]
		}
		if len(text) == len(time.DateOnly) {
			text += "T00:00:00"
		}
		layouts := isoLayouts
		if len(text) == len(isoLayouts[1]) {
			layouts = isoLayouts[1:]
		}
		for _, layout := range layouts {
			if t, err := time.ParseInLocation(layout, text, zone); err == nil {
				if zone != time.UTC && !strings.Contains(layout, "Z") && isNearTransition(t) {
					return parseWithJavaRules(layout, text, zone)
				}
				return t.In(zone), nil
			}
		}
	}
	return time.Time{}, v.NewTypeError("a time such as 2019-03-01 or 2019-03-01T08:30:00")
}

// isNearTransition reports whether t is within a day of a change of its zone's offset.
func isNearTransition(t time.Time) bool {
	start, end := t.ZoneBounds()
	return t.Sub(start) < day || !end.IsZero() && end.Sub(t) < day
}

// parseWithJavaRules resolves a local time in a daylight saving gap or overlap as Java does.
func parseWithJavaRules(layout, text string, zone *time.Location) (time.Time, error) {
	localTime, parseErr := time.Parse(layout, text)
	pattern, patternErr := java.CompileTimePattern("uuuu-MM-dd HH:mm:ss.SSSSSSSSS")
	if err := errors.Join(parseErr, patternErr); err != nil {
		return time.Time{}, err
	}
	return pattern.ParseTime(string(pattern.AppendFormat(nil, localTime)), zone)
}

const day = 24 * time.Hour

var getDaysPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([-+]?)(\d+(?:\.\d+)?)d(\d.*)?$`) })

// ToDuration converts a duration, the integer 0, or text such as 90s, 1h30m or 7d.
func (v Value) ToDuration() (time.Duration, error) {
	if v.kind == DurationKind {
		return v.GetDuration(), nil
	}
	if v.kind == IntKind && v.number == 0 {
		return 0, nil
	}
	if v.kind == TextKind {
		text := v.GetText()
		if strings.Contains(text, "d") {
			if match := getDaysPattern().FindStringSubmatch(text); match != nil {
				days, _ := strconv.ParseFloat(match[2], 64)
				if days*float64(day) >= math.MaxInt64 {
					return 0, fmt.Errorf("%s exceeds the maximum duration of 292 years", v)
				}
				text = match[1] + strconv.FormatFloat(days*24, 'f', -1, 64) + "h" + match[3]
			}
		}
		if duration, err := time.ParseDuration(text); err == nil {
			return duration, nil
		}
	}
	return 0, v.NewTypeError("a duration with a unit, such as 50ms, 90s or 7d")
}
