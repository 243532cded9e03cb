package suggest

import "strings"

var separatorRemover = strings.NewReplacer("_", "", "-", "", " ", "")

// IsNearMiss reports whether name is probably a misspelling of the different name intended. It is stricter than
// the hints, because it decides whether there is an error: short names such as x and y, and numbered names
// such as line1 and line2, are not near misses.
func IsNearMiss(name, intended string) bool {
	const minLengthForOneEdit, minLengthForTwoEdits = 4, 9
	a, b := []rune(strings.ToLower(separatorRemover.Replace(name))), []rune(strings.ToLower(separatorRemover.Replace(intended)))
	length := max(len(a), len(b))
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	// a and b are now the parts that differ.
	switch differenceLength := max(len(a), len(b)); {
	case differenceLength == 0:
		return name != intended
	case strings.Trim(string(a)+string(b), "0123456789") == "":
		return false
	case len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]:
		return true
	case differenceLength == 1:
		return length >= minLengthForOneEdit || length == minLengthForOneEdit-1 && len(a) != len(b)
	default:
		return differenceLength == 2 && length >= minLengthForTwoEdits && len(a) != len(b)
	}
}
