package shellimport

import (
	"maps"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
)

// setOption applies one key of a table's options in create, or in alter if isAlter is true.
func (t *Table) setOption(option pair, isAlter bool) error {
	name, setting := option.key.text, option.value
	_, isDefined := hbase.TableAttributes[name]
	switch {
	case name == "METHOD": // table_att only marks the other keys as table attributes.
	case setting.kind == hashKind && (name == "METADATA" || name == "CONFIGURATION"):
		for _, entry := range setting.pairs {
			if !entry.value.isScalar() && entry.value.kind != nilKind {
				return entry.value.newError("%s is %s, expected a single value", entry.key.text, entry.value.formatRuby())
			}
			t.putAttribute(entry.key.text, entry.value.text)
		}
	case isDefined && setting.isScalar():
		text, ok := normalizeTableAttribute(name, setting.text)
		if !ok {
			return setting.newError("invalid %s value %s", name, setting.formatRuby())
		}
		t.putAttribute(name, text)
	case isAlter && strings.Contains(strings.ToLower(name), "coprocessor"):
		t.putAttribute(hbase.NewCoprocessorName(t.Attributes), formatCoprocessor(setting))
	default:
		t.addNote("Not imported: the table option %s => %s, which the shell ignores", name, setting.formatRuby())
	}
	if len(t.Attributes) > maxEntries {
		return option.key.newError("import supports at most %d attributes per table", maxEntries)
	}
	return nil
}

// formatCoprocessor converts a string, or the hash that HBase 3 accepts, to JAR|CLASS|PRIORITY|ARGUMENTS.
func formatCoprocessor(setting value) string {
	if setting.kind != hashKind {
		return strings.TrimSpace(setting.text)
	}
	var fields, arguments []string
	for _, key := range []string{"JAR_PATH", "CLASSNAME", "PRIORITY"} {
		field, _ := setting.lookupKey(key)
		fields = append(fields, field.text)
	}
	properties, _ := setting.lookupKey("PROPERTIES")
	for _, entry := range properties.pairs {
		arguments = append(arguments, entry.key.text+"="+entry.value.text)
	}
	return strings.Join(append(fields, strings.Join(arguments, ",")), "|")
}

// normalizeTableAttribute converts text, which may be a size with a unit, to the form in which HBase stores it.
func normalizeTableAttribute(name, text string) (string, bool) {
	definition := hbase.TableAttributes[name]
	if name == "MAX_FILESIZE" || name == "MEMSTORE_FLUSHSIZE" {
		if size, ok := sumQuantities(normalizeWord(text), sizeUnits, maxByteSize); ok {
			return size, true
		}
	}
	return definition.NormalizeValue(text)
}

// unsetAttributes applies the METHOD of an alter, and reports whether it is one that removes attributes.
func (t *Table) unsetAttributes(method string, change value) bool {
	names, _ := change.lookupKey("NAME")
	classes, _ := change.lookupKey("CLASSNAME")
	switch method {
	case "table_att_unset", "table_conf_unset":
		for _, name := range flattenArguments([]value{names}) {
			delete(t.Attributes, name.text)
		}
	case "table_remove_coprocessor":
		for _, class := range flattenArguments([]value{classes}) {
			delete(t.Attributes, hbase.FindCoprocessor(t.Attributes, class.text))
		}
	default:
		return false
	}
	return true
}

func (t *Table) putAttributes(attributes map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		t.putAttribute(name, attributes[name])
	}
}

// putAttribute sets a table attribute, or removes it if it has the default value or is a secret.
func (t *Table) putAttribute(name, text string) {
	delete(t.Attributes, name)
	_, invalidErr := hbase.NormalizeTableAttribute(name, text)
	switch {
	case name == "" || hbase.TableAttributes[name].IsDefault(text) || hbase.IsBookkeepingAttribute(name):
	case name == hbase.StoreFileTrackerAttribute && text == "DEFAULT":
	case hbase.IsSecretAttribute(name):
		t.addNote("Not imported: the table attribute %s, which is a secret", name)
	case invalidErr != nil:
		t.addNote("Not imported: %v", invalidErr)
	case t.Attributes == nil:
		t.Attributes = map[string]string{name: text}
	default:
		t.Attributes[name] = text
	}
}
