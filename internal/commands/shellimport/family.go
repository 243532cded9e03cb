package shellimport

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
)

// maxEntries limits the families of a table and the attributes of a family. It is far above realistic use.
const maxEntries = 1000

// maxByteSize is the largest size that an attribute with a unit can have.
const maxByteSize = 1 << 60

var (
	durationUnits = map[string]int64{"": 1, "SECOND": 1, "MINUTE": 60, "HOUR": 60 * 60, "DAY": 24 * 60 * 60}
	sizeUnits     = map[string]int64{"": 1, "B": 1, "K": 1 << 10, "KB": 1 << 10, "M": 1 << 20, "MB": 1 << 20, "G": 1 << 30, "GB": 1 << 30, "T": 1 << 40, "TB": 1 << 40}
)

// defineFamily adds or modifies a family. definition is a name or a hash.
func (t *Table) defineFamily(definition value, isDescribeOutput bool) error {
	name, hasName := definition.lookupKey("NAME")
	if !hasName {
		name = definition
	}
	if name.kind != stringKind {
		return name.newError("expected a column family as a quoted name or {NAME => 'name', ...}")
	}
	if isDescribeOutput {
		name.text = unescapeBytes(name.text)
	}
	family := hbase.NewFamily(name.text)
	if index, found := t.findFamily(name.text); found && hasName {
		family = t.Families[index]
	}
	for _, attribute := range definition.pairs {
		if err := t.setAttribute(&family, attribute, isDescribeOutput); err != nil {
			return err
		}
	}
	if len(t.Families) >= maxEntries || len(family.Config) > maxEntries {
		return definition.newError("import supports at most %[1]d families per table and %[1]d attributes per family", maxEntries)
	}
	t.putFamily(family)
	index, _ := t.findFamily(name.text)
	if err := validateSchema(hbase.Schema{Name: t.Name, Families: t.Families[index : index+1]}); err != nil {
		return definition.newError("%v", err)
	}
	return nil
}

func (t *Table) setAttribute(family *hbase.Family, attribute pair, isDescribeOutput bool) error {
	name, setting := attribute.key.text, attribute.value
	_, known := hbase.FamilyConfigAttributes[name]
	switch {
	case name == "NAME":
		return nil
	case name == "METADATA" || name == "CONFIGURATION":
		return t.setCustomAttributes(family, attribute, isDescribeOutput)
	case !known && !hbase.IsFamilyField(name) && !isDescribeOutput:
		t.addNote("Not imported: %s => %s in family %s, where the shell ignores it", name, setting.formatRuby(), family.Name)
		return nil
	case !setting.isScalar():
		return setting.newError("%s is %s, expected a single value", name, setting.formatRuby())
	}
	text, ok := normalizeAttribute(name, setting.text)
	if !ok {
		return setting.newError("invalid %s value %s", name, setting.formatRuby())
	}
	if err := family.SetAttribute(name, text); err != nil {
		return setting.newError("%v", err)
	}
	return nil
}

// setCustomAttributes applies METADATA or CONFIGURATION. A region server reads settings from both.
func (t *Table) setCustomAttributes(family *hbase.Family, group pair, isDescribeOutput bool) error {
	if group.value.kind != hashKind {
		return group.value.newError("%s must be a hash: {'key' => 'value', ...}", group.key.text)
	}
	for _, entry := range group.value.pairs {
		name, text := entry.key.text, entry.value.text
		if isDescribeOutput && group.key.text == "METADATA" {
			text = unescapeBytes(text)
		}
		if entry.value.kind == nilKind {
			delete(family.Config, name)
		} else if name == "" || !entry.value.isScalar() || hbase.IsFamilyField(name) && group.key.text == "CONFIGURATION" {
			t.addNote("Not imported: %s => %s in the %s of family %s", name, entry.value.formatRuby(), group.key.text, family.Name)
		} else if err := family.SetAttribute(name, text); err != nil {
			return entry.value.newError("%v", err)
		}
	}
	return nil
}

// normalizeAttribute converts text to the form in which HBase stores the attribute called name.
func normalizeAttribute(name, text string) (string, bool) {
	text = normalizeWord(text)
	switch {
	case name == "TTL" && (text == "FOREVER" || text == "-1"):
		return strconv.Itoa(hbase.Forever), true
	case name == "TTL":
		return sumQuantities(text, durationUnits, hbase.Forever)
	case name == "BLOCKSIZE":
		return sumQuantities(text, sizeUnits, math.MaxInt32)
	case name == "IN_MEMORY" || hbase.FamilyConfigAttributes[name].Type == hbase.BooleanAttribute:
		return strings.ToLower(text), text == "TRUE" || text == "FALSE"
	default:
		return text, true
	}
}

// normalizeWord converts text to upper case, and removes the whitespace that line wrapping may have added.
func normalizeWord(text string) string {
	return strings.ToUpper(strings.Join(strings.Fields(text), ""))
}

// sumQuantities parses text such as 1DAY2HOURS. In 90SECONDS(1MINUTE30SECOND), the parenthesized part is
// redundant.
func sumQuantities(text string, units map[string]int64, maxTotal int64) (string, bool) {
	text, _, _ = strings.Cut(text, "(")
	var total int64
	for ok := text != ""; ok; {
		match := getPatterns().quantity.FindStringSubmatch(text)
		if match == nil {
			break
		}
		amount, err := strconv.ParseInt(match[1], 10, 64)
		unit, known := units[strings.TrimSuffix(match[2], "S")]
		total, ok = total+amount*unit, err == nil && known && amount <= (maxTotal-total)/unit
		text = text[len(match[0]):]
		if ok && text == "" {
			return strconv.FormatInt(total, 10), true
		}
	}
	return "", false
}

// normalizeFamily removes default and unsupported attributes, and adds a note for each unsupported one.
func (t *Table) normalizeFamily(family hbase.Family) hbase.Family {
	if family.DataBlockEncoding == "PREFIX_TREE" {
		family.DataBlockEncoding = "NONE"
		t.addNote("Not imported: the PREFIX_TREE encoding of family %s, which HBase 2 does not support", family.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(family.Config)) {
		if hbase.IsSecretAttribute(name) {
			t.addNote("Not imported: the %s of family %s, which is a secret", name, family.Name)
		}
	}
	family.Config = maps.Clone(family.Config)
	maps.DeleteFunc(family.Config, func(name, text string) bool {
		return hbase.IsSecretAttribute(name) || hbase.IsBookkeepingAttribute(name) || hbase.FamilyConfigAttributes[name].IsDefault(text)
	})
	return family
}
