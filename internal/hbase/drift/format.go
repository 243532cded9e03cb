package drift

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// maxListedKeys is the number of split points that a message lists.
const maxListedKeys = 8

// FormatSubject names the part that differs, with a scenario's keys. The result is printable ASCII.
func (d Difference) FormatSubject() string {
	name := d.Name
	if class := d.GetCoprocessorClass(); class != "" {
		name = "coprocessor " + class
	}
	switch {
	case d.Kind == Splits:
		name = "splits"
	case d.Kind != Attribute:
		name = "family " + d.Family
	case d.isFamilyField():
		name = strings.ToLower(name) + " of family " + d.Family
	case d.Family != "":
		name += " of family " + d.Family
	}
	return escape.FormatBinary(name)
}

// GetCoprocessorClass returns "" unless the difference concerns a coprocessor.
func (d Difference) GetCoprocessorClass() string {
	if d.Family != "" {
		return ""
	}
	class, _ := hbase.ParseCoprocessor(d.Name, cmp.Or(d.Expected, d.Actual))
	return class
}

func (d Difference) isFamilyField() bool { return d.Family != "" && hbase.IsFamilyField(d.Name) }

// FormatValues shows the expected and the actual value. The result is printable ASCII.
func (d Difference) FormatValues() string {
	expected, actual := d.formatValue(d.Expected), d.formatValue(d.Actual)
	switch d.Kind {
	case MissingFamily:
		expected, actual = "present", "missing"
	case ExtraFamily:
		expected, actual = "absent", "present"
	case Splits:
		expected, actual = formatKeys(d.ExpectedSplits), formatKeys(d.ActualSplits)
		if max(len(d.ExpectedSplits), len(d.ActualSplits)) > maxListedKeys {
			actual += fmt.Sprintf("; missing %s, extra %s",
				formatKeys(ListMissingKeys(d.ExpectedSplits, d.ActualSplits)), formatKeys(ListMissingKeys(d.ActualSplits, d.ExpectedSplits)))
		}
	}
	if d.IsUnknown {
		actual = "not reported by the target"
	}
	return "expected " + expected + ", actual " + actual
}

func (d Difference) formatValue(text string) string {
	switch {
	case text == "":
		return "not set"
	case hbase.IsSecretAttribute(d.Name):
		return "(secret)"
	case d.isFamilyField() && d.Name == "TTL":
		seconds, _ := strconv.Atoi(text) // Family.GetAttributes formatted it.
		return hbase.FormatTTL(seconds)
	case d.isFamilyField() && d.Name == "KEEP_DELETED_CELLS":
		return strings.ToLower(text)
	}
	return escape.FormatBinary(text)
}

func formatKeys(keys [][]byte) string {
	var items []string
	for _, key := range keys[:min(len(keys), maxListedKeys)] {
		items = append(items, escape.FormatBinary(key))
	}
	if omittedCount := len(keys) - maxListedKeys; omittedCount > 0 {
		items = append(items, fmt.Sprintf("and %d more", omittedCount))
	}
	return "[" + strings.Join(items, ", ") + "]"
}
