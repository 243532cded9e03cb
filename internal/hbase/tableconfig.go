package hbase

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	// tableAttributeValues has the valid values by type. DURABILITY is the only enum of a table.
	tableAttributeValues = map[AttributeType][]string{
		EnumAttribute:    {"USE_DEFAULT", "SKIP_WAL", "ASYNC_WAL", "SYNC_WAL", "FSYNC_WAL"},
		BooleanAttribute: {"true", "false"},
	}

	getCoprocessorPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?i:coprocessor)\$\d+=[^|]*\|[^|]+\|\s*\d*\s*(\|.*)?$`)
	})
)

// NormalizeTableAttribute returns the value of a table attribute as HBase's client stores it. It rejects the names
// and values that a server accepts and then ignores, although they look like a setting.
func NormalizeTableAttribute(name, text string) (string, error) {
	upperName := strings.ToUpper(name)
	definition, isKnown := TableAttributes[upperName]
	allowed := tableAttributeValues[definition.Type]
	index := slices.IndexFunc(allowed, func(choice string) bool { return strings.EqualFold(choice, text) })
	switch {
	case name == "" || text == "":
		return text, fmt.Errorf("the table attribute %q has the value %q: neither may be empty", name, text)
	case strings.HasPrefix(name, "hbrun."):
		return text, fmt.Errorf("the table attribute %s is reserved: hbrun marks its tables with names that start with hbrun", name)
	case IsFamilyField(upperName):
		return text, fmt.Errorf("%s is an attribute of a family, which HBase ignores in a table: move it under families", name)
	case isKnown && name != upperName && upperName != "OWNER": // owner is also a common custom attribute
		return text, fmt.Errorf("HBase ignores the table attribute %s: write %s", name, upperName)
	case slices.Contains([]string{"COPROCESSOR", "COPROCESSORS"}, strings.Split(upperName, "$")[0]) && !getCoprocessorPattern().MatchString(name+"="+text):
		return text, fmt.Errorf("HBase ignores %s=%s: write a coprocessor as coprocessor$1: 'jar|class|priority|arguments', of which only the class is required", name, text)
	case index >= 0:
		return allowed[index], nil
	case allowed != nil:
		return text, fmt.Errorf("%s is %q, expected one of %s", name, text, strings.Join(allowed, ", "))
	}
	return text, nil
}
