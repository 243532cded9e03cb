package hbase

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// An AttributeType is the syntax of an attribute's value.
type AttributeType int

// The attribute types.
const (
	TextAttribute AttributeType = iota
	EnumAttribute
	BooleanAttribute
	IntegerAttribute
)

// An AttributeDefinition describes an attribute that HBase defines. The zero value describes any other.
type AttributeDefinition struct {
	Type AttributeType
	// Default is empty if there is none, or if it comes from the cluster's configuration.
	Default string
}

// FamilyConfigAttributes are the family attributes that HBase defines and that Family stores in Config.
var FamilyConfigAttributes = map[string]AttributeDefinition{
	"BLOCKCACHE": {BooleanAttribute, "true"}, "CACHE_BLOOMS_ON_WRITE": {BooleanAttribute, "false"},
	"CACHE_DATA_IN_L1": {BooleanAttribute, "false"}, "CACHE_DATA_ON_WRITE": {BooleanAttribute, "false"},
	"CACHE_INDEX_ON_WRITE": {BooleanAttribute, "false"}, "COMPRESSION_COMPACT": {EnumAttribute, ""},
	"COMPRESSION_COMPACT_MAJOR": {EnumAttribute, ""}, "COMPRESSION_COMPACT_MINOR": {EnumAttribute, ""},
	"COMPRESS_TAGS": {BooleanAttribute, "true"}, "DFS_REPLICATION": {IntegerAttribute, "0"},
	"ENCODE_ON_DISK": {BooleanAttribute, "true"}, "ENCRYPTION": {EnumAttribute, ""}, "ENCRYPTION_KEY": {TextAttribute, ""},
	"EVICT_BLOCKS_ON_CLOSE": {BooleanAttribute, "false"}, "INDEX_BLOCK_ENCODING": {EnumAttribute, "NONE"},
	"IN_MEMORY_COMPACTION": {EnumAttribute, ""}, "IS_MOB": {BooleanAttribute, "false"},
	"MOB_COMPACT_PARTITION_POLICY": {EnumAttribute, "DAILY"}, "MOB_THRESHOLD": {IntegerAttribute, "102400"},
	"NEW_VERSION_BEHAVIOR": {BooleanAttribute, "false"}, "PREFETCH_BLOCKS_ON_OPEN": {BooleanAttribute, "false"},
	"REPLICATION_SCOPE": {IntegerAttribute, "0"}, "STORAGE_POLICY": {EnumAttribute, ""},
}

// TableAttributes are the table attributes that HBase defines, other than coprocessors.
var TableAttributes = map[string]AttributeDefinition{
	"COMPACTION_ENABLED": {BooleanAttribute, "true"}, "DURABILITY": {EnumAttribute, "USE_DEFAULT"},
	"ERASURE_CODING_POLICY": {TextAttribute, ""}, "FLUSH_POLICY": {TextAttribute, ""}, "IS_META": {BooleanAttribute, "false"},
	"MAX_FILESIZE": {IntegerAttribute, ""}, "MEMSTORE_FLUSHSIZE": {IntegerAttribute, ""}, "MERGE_ENABLED": {BooleanAttribute, "true"},
	"NORMALIZATION_ENABLED": {BooleanAttribute, ""}, "NORMALIZER_TARGET_REGION_COUNT": {IntegerAttribute, ""},
	"NORMALIZER_TARGET_REGION_SIZE": {IntegerAttribute, ""}, "NORMALIZER_TARGET_REGION_SIZE_MB": {IntegerAttribute, ""},
	"OWNER": {TextAttribute, ""}, "PRIORITY": {IntegerAttribute, "0"}, "READONLY": {BooleanAttribute, "false"},
	"REGION_MEMSTORE_REPLICATION": {BooleanAttribute, "true"}, RegionReplicationAttribute: {IntegerAttribute, "1"},
	"SPLIT_ENABLED": {BooleanAttribute, "true"}, "SPLIT_POLICY": {TextAttribute, ""},
}

// NormalizeValue returns text in the form in which HBase stores it, or the default if text is empty.
// isValid is false if text does not have the attribute's type.
func (d AttributeDefinition) NormalizeValue(text string) (normalized string, isValid bool) {
	switch {
	case text == "":
		return d.Default, true
	case d.Type == EnumAttribute:
		return strings.ToUpper(text), true
	case d.Type == BooleanAttribute:
		text = strings.ToLower(text)
		return text, text == "true" || text == "false"
	case d.Type == IntegerAttribute:
		number, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
		if err != nil {
			return text, false
		}
		return strconv.FormatInt(number, 10), true
	}
	return text, true
}

// IsDefault reports whether the value text has the same effect as no value.
func (d AttributeDefinition) IsDefault(text string) bool {
	normalized, _ := d.NormalizeValue(text)
	return normalized == d.Default
}

// StoreFileTrackerAttribute is the table attribute that a master of HBase 2.5 or later sets on every table.
const StoreFileTrackerAttribute = "hbase.store.file-tracker.impl"

// IsBookkeepingAttribute reports whether the shell or hbrun sets the attribute name to record a table's origin.
func IsBookkeepingAttribute(name string) bool {
	return name == "SPLITS_FILE" || name == "hbrun.mark" || name == "hbrun.thrift.run"
}

// IsSecretAttribute reports whether the value of the attribute name must not be printed.
func IsSecretAttribute(name string) bool {
	name = strings.ToLower(strings.ReplaceAll(name, "_", "."))
	return name == "encryption.key" || strings.HasSuffix(name, "password") || strings.HasSuffix(strings.TrimSuffix(name, ".key"), "secret")
}

// IsFamilyField reports whether Family stores the attribute name in a field other than Config.
func IsFamilyField(name string) bool {
	var f Family
	return name == inMemoryAttribute || f.getIntegerAttributes()[name] != nil || f.getEnumAttributes()[name] != nil
}

// FormatTTL formats a family's TTL as in a scenario, with the largest unit that divides seconds exactly.
func FormatTTL(seconds int) string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	switch {
	case seconds == Forever:
		return "forever"
	case seconds%day == 0:
		return fmt.Sprintf("%dd", seconds/day)
	case seconds%hour == 0:
		return fmt.Sprintf("%dh", seconds/hour)
	case seconds%minute == 0:
		return fmt.Sprintf("%dm", seconds/minute)
	default:
		return fmt.Sprintf("%ds", seconds)
	}
}

const coprocessorPrefix = "coprocessor$"

// ParseCoprocessor returns the class of the table attribute name if it is a coprocessor, and otherwise "".
// normalized is its value, JAR|CLASS|PRIORITY|ARGUMENTS, with all four fields and sorted arguments.
func ParseCoprocessor(name, text string) (class, normalized string) {
	const userPriority = "1073741823"
	fields := append(strings.SplitN(text, "|", 4), "", "", "")
	if !strings.HasPrefix(strings.ToLower(name), coprocessorPrefix) || strings.TrimSpace(fields[1]) == "" {
		return "", text
	}
	class = strings.TrimSpace(fields[1])
	arguments := strings.Join(slices.Sorted(strings.SplitSeq(fields[3], ",")), ",")
	return class, strings.Join([]string{strings.TrimSpace(fields[0]), class, cmp.Or(strings.TrimSpace(fields[2]), userPriority), arguments}, "|")
}

// FindCoprocessor returns the name of the attribute that loads the coprocessor class, or "".
func FindCoprocessor(attributes map[string]string, class string) string {
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		if other, _ := ParseCoprocessor(name, attributes[name]); other != "" && other == class {
			return name
		}
	}
	return ""
}

// NewCoprocessorName returns the attribute name that HBase gives to the next coprocessor.
func NewCoprocessorName(attributes map[string]string) string {
	maxNumber := 0
	for name := range attributes {
		if suffix, isCoprocessor := strings.CutPrefix(strings.ToLower(name), coprocessorPrefix); isCoprocessor {
			number, _ := strconv.Atoi(suffix)
			maxNumber = max(maxNumber, number)
		}
	}
	return coprocessorPrefix + strconv.Itoa(maxNumber+1)
}
