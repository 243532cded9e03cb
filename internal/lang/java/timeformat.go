package java

import "time"

var powersOfTen = [maxDigits + 1]int{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// signedYearWidth is the minimum pattern width at which a year with more digits gets a plus sign.
const signedYearWidth = 4

// AppendFormat appends t, formatted in its own location.
func (p *TimePattern) AppendFormat(dst []byte, t time.Time) []byte {
	c := newCalendar(t)
	for i := range p.elements {
		if e := &p.elements[i]; e.style == literalStyle {
			dst = append(dst, e.text...)
		} else {
			dst = e.appendValue(dst, c.getField(e.field))
		}
	}
	return dst
}

func (e *element) appendValue(dst []byte, value int) []byte {
	switch e.style {
	case nameStyle:
		return append(dst, e.names[value]...)
	case offsetStyle:
		return e.appendOffset(dst, value)
	case fractionStyle:
		value /= powersOfTen[maxDigits-e.width]
	case shortYearStyle:
		value = max(value, -value) % 100
	case yearStyle:
		if value < 0 {
			dst, value = append(dst, '-'), -value
		} else if e.width >= signedYearWidth && value >= powersOfTen[e.width] {
			dst = append(dst, '+')
		}
	}
	return appendPadded(dst, value, e.width)
}

func appendPadded(dst []byte, value, width int) []byte {
	if width == 2 && value < 100 {
		return append(dst, byte('0'+value/10), byte('0'+value%10))
	}
	var digits [20]byte
	start := len(digits)
	for ; value > 0 || len(digits)-start < width; value /= 10 {
		start--
		digits[start] = byte('0' + value%10)
	}
	return append(dst, digits[start:]...)
}

func (e *element) appendOffset(dst []byte, offset int) []byte {
	sign := byte('+')
	if offset < 0 {
		sign, offset = '-', -offset
	}
	parts := [...]int{offset / 3600, offset / 60 % 60, offset % 60}
	minParts, partCount := e.getOffsetPartCounts()
	for partCount > 0 && parts[partCount-1] == 0 {
		partCount--
	}
	if partCount == 0 {
		return append(dst, e.text...)
	}
	dst = appendPadded(append(dst, sign), parts[0], 2)
	for _, part := range parts[1:max(minParts, partCount)] {
		dst = appendPadded(append(dst, e.getOffsetSeparator()...), part, 2)
	}
	return dst
}
