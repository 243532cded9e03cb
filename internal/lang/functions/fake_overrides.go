package functions

import (
	"cmp"
	"math/rand"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/brianvoe/gofakeit/v6"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// This file overrides the gofakeit functions that read the clock or the global random source, so that every result
// depends only on the seed.

const (
	unseededReason   = "it uses its own random source, so the seed cannot reproduce its output"
	fileFormatReason = "generate the records with a dataset, and write them with toJSON or export"
)

var unsupportedFakers = map[string]string{
	"template": unseededReason, "markdown": unseededReason, "emailtext": unseededReason,
	"csv": fileFormatReason, "json": fileFormatReason, "xml": fileFormatReason, "sql": fileFormatReason, "fixedwidth": fileFormatReason,
}

// Fixed years that replace the current year.
const (
	firstFakeYear  = 1900
	lastFakeYear   = 2025
	futureFakeYear = 2090
)

type fakeCall struct {
	call
	faker     faker
	source    *rand.Rand
	arguments gofakeit.MapParams
}

func (f fakeCall) generateDeterministic() value.Value {
	switch f.faker.name {
	case "year":
		return f.generateYear()
	case "date":
		return f.formatTime(f.generateTimeBetween(getStartOfYear(firstFakeYear), getStartOfYear(lastFakeYear+1)), f.getArgument("format"))
	case "daterange":
		return f.generateDateInRange()
	case pastFaker:
		return newTimeFromMillis(f.call, f.generateTimeBetween(getStartOfYear(lastFakeYear), getStartOfYear(lastFakeYear+1)).UnixMilli())
	case futureFaker:
		return newTimeFromMillis(f.call, f.generateTimeBetween(getStartOfYear(futureFakeYear), getStartOfYear(futureFakeYear+1)).UnixMilli())
	case "creditcardexp":
		return f.generateExpiry()
	case "creditcard":
		return replaceMember(f.callLibrary(), "exp", f.generateExpiry())
	case "person":
		person := f.callLibrary()
		card, _ := person.GetMap().LookupValue("credit_card")
		return replaceMember(person, "credit_card", replaceMember(card, "exp", f.generateExpiry()))
	case "car":
		return replaceMember(f.callLibrary(), "year", f.generateYear())
	case "useragent", "firefoxuseragent":
		agent := f.callLibrary().GetText()
		buildDate := f.generateTimeBetween(getStartOfYear(firstFakeYear), getStartOfYear(lastFakeYear+1)).Format(time.DateOnly)
		return value.NewText(getGeckoBuildPattern().ReplaceAllLiteralString(agent, "Gecko/"+buildDate))
	case "isin":
		return f.generateISIN()
	case "generate":
		return f.expandTemplate()
	}
	return f.callLibrary()
}

var getGeckoBuildPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`Gecko/\d{4}-\d\d-\d\d`) })

func (f fakeCall) callLibrary() value.Value {
	return f.MustValue(callRecovering(func() (any, error) { return f.faker.Generate(f.source, &f.arguments, f.faker.Info) }))
}

func (f fakeCall) getArgument(field string) string {
	text, err := f.faker.GetString(&f.arguments, field)
	f.CheckError(err)
	return text
}

func replaceMember(mapping value.Value, name string, member value.Value) value.Value {
	members := mapping.GetMap().GetValues()
	members[mapping.GetMap().GetShape().FindIndex(name)] = member
	return mapping.GetMap().GetShape().NewMapping(members...)
}

func getStartOfYear(year int) time.Time {
	return time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC)
}

func (f fakeCall) generateYear() value.Value {
	return value.NewInt(firstFakeYear + f.source.Intn(lastFakeYear-firstFakeYear+1))
}

func (f fakeCall) generateExpiry() value.Value {
	return value.NewText(f.generateTimeBetween(getStartOfYear(futureFakeYear), getStartOfYear(futureFakeYear+10)).Format("01/06"))
}

func (f fakeCall) generateTimeBetween(from, to time.Time) time.Time {
	span := to.UnixMilli() - from.UnixMilli()
	if span <= 0 {
		f.Failf("the start %s is not before the end %s", value.NewTime(from), value.NewTime(to))
	}
	return time.UnixMilli(from.UnixMilli() + f.source.Int63n(span)).UTC()
}

// generateISIN returns a country code, a CUSIP, and their Luhn check digit, with letters counted as 10 to 35.
func (f fakeCall) generateISIN() value.Value {
	source := gofakeit.Faker{Rand: f.source}
	code := source.CountryAbr() + source.Cusip()
	var digits []byte
	for _, symbol := range code {
		n, _ := strconv.ParseInt(string(symbol), 36, 0)
		digits = strconv.AppendInt(digits, n, 10)
	}
	sum := 0
	for i, digit := range digits {
		weighted := int(digit-'0') * (1 + (len(digits)-i)%2)
		sum += weighted/10 + weighted%10
	}
	return value.NewText(code + strconv.Itoa((10-sum%10)%10))
}

var namedLayouts = map[string]string{
	"ANSIC": time.ANSIC, "UnixDate": time.UnixDate, "RubyDate": time.RubyDate, "RFC822": time.RFC822, "RFC822Z": time.RFC822Z,
	"RFC850": time.RFC850, "RFC1123": time.RFC1123, "RFC1123Z": time.RFC1123Z, "RFC3339": time.RFC3339, "RFC3339Nano": time.RFC3339Nano,
}

func (f fakeCall) formatTime(t time.Time, format string) value.Value {
	if layout, isNamed := namedLayouts[cmp.Or(format, "RFC3339")]; isNamed {
		return value.NewText(t.Format(layout))
	}
	return value.NewBytes(getTimePattern(f.MustValue(convertTimePattern(value.NewText(format), nil))).AppendFormat(nil, t))
}

func (f fakeCall) generateDateInRange() value.Value {
	format := f.getArgument("format")
	parseBound := func(field string, defaultValue time.Time) time.Time {
		if len(f.arguments.Get(field)) == 0 {
			return defaultValue
		}
		t, err := getTimePattern(f.MustValue(convertTimePattern(value.NewText(format), nil))).ParseTime(f.getArgument(field), time.UTC)
		f.CheckError(err)
		return t
	}
	return f.formatTime(f.generateTimeBetween(parseBound("startdate", time.Unix(0, 0).UTC()), parseBound("enddate", getStartOfYear(lastFakeYear+1))), format)
}

var (
	getPlaceholderPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[#?]|\{\w+(:([^{}]|\{[\d,]*\})*)?\}`) })
	getArgumentPattern    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[[^\]]*\]|[^,]+`) })
)

// expandTemplate replaces # by a digit, ? by a letter, and {name:arguments} by the result of that faker.
func (f fakeCall) expandTemplate() value.Value {
	f.EnterCall()
	defer f.LeaveCall()
	return value.NewText(getPlaceholderPattern().ReplaceAllStringFunc(f.getArgument("str"), func(placeholder string) string {
		switch placeholder {
		case "#":
			return strconv.Itoa(f.source.Intn(10))
		case "?":
			return string(rune("aA"[f.source.Intn(2)]) + f.source.Int31n(26))
		}
		name, argumentText, hasArguments := strings.Cut(placeholder[1:len(placeholder)-1], ":")
		inner, err := findFaker(name)
		f.CheckError(err)
		var positional []value.Value
		if hasArguments && len(inner.Params) == 1 && inner.Params[0].Type == "string" {
			positional = append(positional, value.NewText(argumentText))
		} else {
			positional = value.ConvertToList(getArgumentPattern().FindAllString(argumentText, -1), parsePlaceholderArgument).GetItems()
		}
		return f.MustValue(ConvertText(inner.generateValue(f.call, f.source, positional), nil)).GetText()
	}))
}

func parsePlaceholderArgument(argumentText string) value.Value {
	if items, isList := strings.CutPrefix(argumentText, "["); isList {
		return value.ConvertToList(strings.Split(strings.TrimSuffix(items, "]"), ","), value.NewText)
	}
	return value.NewText(argumentText)
}
