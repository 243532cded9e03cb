package analyze

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// A timeField is a field that contains a time in every record.
type timeField struct {
	name string
	timeCodec
}

// A timeCodec converts between times and one representation of them.
type timeCodec struct {
	decode func(value.Value) (time.Time, bool)
	encode func(time.Time) value.Value
}

// getTimeNameRegexp matches field names that suggest a time. Short numbers are otherwise ambiguous: ten digits
// may be epoch seconds or an ID.
var getTimeNameRegexp = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i:time|stamp|date|epoch|created|month|hour|minute|(^|[_.])(at|t|ts|when|day|secs?|seconds)$)|[a-z](At|Ts)$`)
})

func listTimeCodecs(name string) []timeCodec {
	codecs := []timeCodec{
		{
			decode: func(v value.Value) (time.Time, bool) { t, err := v.ToTime(time.UTC); return t, err == nil },
			encode: func(t time.Time) value.Value {
				if t.Location() == time.UTC {
					return value.NewText(t.Format("2006-01-02T15:04:05")) // parsed in the scenario's time zone, like the original
				}
				return value.NewTime(t)
			},
		},
		newEpochCodec(time.Millisecond), newEpochCodec(time.Microsecond), newEpochCodec(time.Nanosecond), newDigitsCodec("20060102150405"),
	}
	if getTimeNameRegexp().MatchString(name) {
		codecs = append(codecs, newDigitsCodec("200601"), newDigitsCodec("20060102"), newDigitsCodec("2006010215"), newDigitsCodec("200601021504"), newEpochCodec(time.Second))
	}
	return codecs
}

// isPlausibleTime prevents unrelated numbers from being read as times.
func isPlausibleTime(t time.Time) bool { return t.Year() >= 2000 && t.Year() < 2060 }

func parseInteger(v value.Value) (int64, bool) {
	if v.GetKind() == value.TextKind {
		n, err := strconv.ParseInt(v.GetText(), 10, 64)
		return n, err == nil
	}
	return v.GetInt(), v.GetKind() == value.IntKind
}

func newEpochCodec(unit time.Duration) timeCodec {
	perSecond := int64(time.Second / unit)
	return timeCodec{
		decode: func(v value.Value) (time.Time, bool) {
			n, ok := parseInteger(v)
			t := time.Unix(n/perSecond, n%perSecond*int64(unit)).UTC()
			return t, ok && isPlausibleTime(t)
		},
		encode: func(t time.Time) value.Value { return value.NewInt(t.Unix() * perSecond) },
	}
}

func dropPunctuation(r rune) rune {
	if strings.ContainsRune("-/.:_ T", r) {
		return -1
	}
	return r
}

// newDigitsCodec parses a time in layout, ignoring punctuation between its components.
func newDigitsCodec(layout string) timeCodec {
	return timeCodec{
		decode: func(v value.Value) (time.Time, bool) {
			text, _ := v.ToText()
			t, err := time.Parse(layout, strings.Map(dropPunctuation, text))
			return t, err == nil && isPlausibleTime(t)
		},
		encode: func(t time.Time) value.Value { return value.ParseUnquoted(t.Format(layout)) },
	}
}

// detectTimeField reports whether one codec decodes the field called name in all samples.
func detectTimeField(samples []*sample, name string) (timeField, bool) {
	for _, codec := range listTimeCodecs(name) {
		if !slices.ContainsFunc(samples, func(s *sample) bool { _, ok := codec.decode(s.getField(name)); return !ok }) {
			return timeField{name, codec}, true
		}
	}
	return timeField{}, false
}

// listTimeFields returns the time fields of samples, starting with those that the key uses.
func listTimeFields(samples []*sample) []timeField {
	if len(samples) == 0 || samples[0].shape == nil {
		return nil
	}
	var inKey, others []timeField
	for _, name := range samples[0].shape.Names {
		if field, ok := detectTimeField(samples, name); ok && samples[0].usesField(name) {
			inKey = append(inKey, field)
		} else if ok {
			others = append(others, field)
		}
	}
	return append(inKey, others...)
}

func (f timeField) getTime(s *sample) time.Time {
	t, _ := f.decode(s.getField(f.name))
	return t
}

const maxArrivalSpan = 20 * 365 * 24 * time.Hour

// listArrivalTimeFields returns the time fields that could be the arrival time of a record. It excludes a
// non-key field that many records inherit from a parent, and a field that spans decades, such as a birth date.
func listArrivalTimeFields(samples []*sample) []timeField {
	return slices.DeleteFunc(listTimeFields(samples), func(f timeField) bool {
		distinct := countDistinct(samples, func(s *sample) int64 { return f.getTime(s).UnixNano() })
		spansDecades := findSample(samples, func(s *sample) bool { return f.getTime(s).Sub(f.getTime(samples[0])).Abs() > maxArrivalSpan }) != nil
		return distinct < 2 || spansDecades || !samples[0].usesField(f.name) && distinct < len(samples)/2
	})
}

// sortByTime sorts samples by time. Samples with equal times are shuffled, because they arrive concurrently.
func (f timeField) sortByTime(samples []*sample) []*sample {
	type timedSample struct {
		at time.Time
		*sample
	}
	all := make([]timedSample, len(samples))
	for i, s := range samples {
		all[i] = timedSample{f.getTime(s), s}
	}
	slices.SortFunc(all, func(a, b timedSample) int {
		return cmp.Or(a.at.Compare(b.at), cmp.Compare(hashInteger(a.ordinal), hashInteger(b.ordinal)))
	})
	sorted := make([]*sample, len(all))
	for i := range all {
		sorted[i] = all[i].sample
	}
	return sorted
}
