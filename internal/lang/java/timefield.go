package java

import "time"

// A field is a numeric component of a time.
type field int

const (
	era field = iota
	year
	yearOfEra
	weekBasedYear
	quarter
	month
	weekOfYear
	weekOfMonth
	dayOfYear
	dayOfMonth
	weekday // 1 is Sunday
	weekdayInMonth
	amPM
	hourOfDay
	clockHourOfDay
	hourOfHalfDay
	clockHourOfHalfDay
	minute
	second
	nanosecond
	millisecondOfDay
	offsetSeconds
	fieldCount
)

func (f field) String() string {
	return [fieldCount]string{
		era: "era", year: "year", yearOfEra: "year", weekBasedYear: "week-based year", quarter: "quarter",
		month: "month", weekOfYear: "week of the year", weekOfMonth: "week of the month",
		dayOfYear: "day of the year", dayOfMonth: "day of the month", weekday: "day of the week",
		weekdayInMonth: "weekday's ordinal in the month", amPM: "AM or PM", hourOfDay: "hour",
		clockHourOfDay: "hour", hourOfHalfDay: "hour", clockHourOfHalfDay: "hour", minute: "minute",
		second: "second", nanosecond: "fraction of a second", millisecondOfDay: "millisecond of the day",
		offsetSeconds: "zone offset",
	}[f]
}

const daysInWeek = 7

// A calendar caches the components of a time for all elements of a pattern.
type calendar struct {
	localTime                                      time.Time // the local date and time, with the location UTC
	year, month, day, hour, minute, second, offset int
}

func newCalendar(t time.Time) calendar {
	_, offset := t.Zone()
	c := calendar{localTime: t.UTC().Add(time.Duration(offset) * time.Second), offset: offset}
	var m time.Month
	c.year, m, c.day = c.localTime.Date()
	c.month = int(m)
	c.hour, c.minute, c.second = c.localTime.Clock()
	return c
}

func (c *calendar) getField(f field) int {
	switch f {
	case era:
		return min(max(c.year, 0), 1)
	case year:
		return c.year
	case yearOfEra:
		return max(c.year, 1-c.year)
	case weekBasedYear:
		return c.getEndOfWeek().Year()
	case quarter:
		return (c.month + 2) / 3
	case month:
		return c.month
	case weekOfYear:
		return countWeeks(c.getEndOfWeek().YearDay())
	case weekOfMonth:
		return countWeeks(c.day + int(time.Saturday-c.localTime.Weekday()))
	case dayOfYear:
		return c.localTime.YearDay()
	case dayOfMonth:
		return c.day
	case weekday:
		return int(c.localTime.Weekday()) + 1
	case weekdayInMonth:
		return countWeeks(c.day)
	}
	return c.getTimeField(f)
}

func (c *calendar) getTimeField(f field) int {
	switch f {
	case amPM:
		return c.hour / 12
	case hourOfDay:
		return c.hour
	case clockHourOfDay:
		return (c.hour+23)%24 + 1
	case hourOfHalfDay:
		return c.hour % 12
	case clockHourOfHalfDay:
		return (c.hour+11)%12 + 1
	case minute:
		return c.minute
	case second:
		return c.second
	case nanosecond:
		return c.localTime.Nanosecond()
	case millisecondOfDay:
		return ((c.hour*60+c.minute)*60+c.second)*1000 + c.localTime.Nanosecond()/1e6
	}
	return c.offset
}

// getEndOfWeek returns the Saturday of the week. In English locales, a week belongs to the year in which it ends.
func (c *calendar) getEndOfWeek() time.Time {
	return c.localTime.AddDate(0, 0, int(time.Saturday-c.localTime.Weekday()))
}

func countWeeks(days int) int { return (days + daysInWeek - 1) / daysInWeek }
