// Package shellddl writes hbase shell scripts that create a scenario's tables, or remove their differences from
// the tables of a cluster.
package shellddl

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// shellKeys are the attributes that every supported shell accepts as a key, other than the fields of
// hbase.Family. Any other attribute is set through METADATA or CONFIGURATION.
var shellKeys = []string{
	"BLOCKCACHE", "CACHE_BLOOMS_ON_WRITE", "CACHE_DATA_ON_WRITE", "CACHE_INDEX_ON_WRITE", "COMPRESSION_COMPACT", "COMPRESS_TAGS",
	"DFS_REPLICATION", "ENCRYPTION", "EVICT_BLOCKS_ON_CLOSE", "IN_MEMORY_COMPACTION", "IS_MOB", "MOB_THRESHOLD",
	"NEW_VERSION_BEHAVIOR", "PREFETCH_BLOCKS_ON_OPEN", "REPLICATION_SCOPE", "STORAGE_POLICY",
	"COMPACTION_ENABLED", "DURABILITY", "FLUSH_POLICY", "MAX_FILESIZE", "MEMSTORE_FLUSHSIZE", "MERGE_ENABLED", "NORMALIZATION_ENABLED",
	"PRIORITY", "READONLY", "REGION_MEMSTORE_REPLICATION", "REGION_REPLICATION", "SPLIT_ENABLED", "SPLIT_POLICY",
}

// A script accumulates shell commands and comments.
type script struct {
	strings.Builder
	createdNamespaces []string
	// err is the first attribute that the shell cannot express.
	err error
}

func (s *script) addLine(line string) { s.WriteString(line + "\n") }

// addComment requires arguments without line breaks.
func (s *script) addComment(format string, arguments ...any) {
	s.addLine("# " + fmt.Sprintf(format, arguments...))
}

// FormatCreateScript returns the commands that create tables and their namespaces.
func FormatCreateScript(tables []*generators.Table) (string, error) {
	var s script
	for i, table := range tables {
		if i > 0 {
			s.addLine("")
		}
		s.addCreate(table.Schema)
	}
	return s.String(), s.err
}

func (s *script) addCreate(schema hbase.Schema) {
	name := hbase.ParseTableName(schema.Name)
	if len(schema.Families) == 0 {
		s.addComment("The existing table %s declares no families, so it has no create command.", name)
		return
	}
	if name.Namespace != hbase.DefaultNamespace && !slices.Contains(s.createdNamespaces, name.Namespace) {
		s.createdNamespaces = append(s.createdNamespaces, name.Namespace)
		s.addLine(formatCommand("create_namespace", name.Namespace) + " rescue nil # it may exist")
	}
	var arguments []string
	for _, family := range schema.Families {
		arguments = append(arguments, s.formatNewFamily(family))
	}
	for _, options := range []hash{s.buildAttributes(nil, schema.Attributes), buildSplitOptions(schema.Splits)} {
		if len(options) > 0 {
			arguments = append(arguments, options.String())
		}
	}
	s.addLine(formatCommand("create", name.String(), arguments...))
}

// formatNewFamily omits the fields that have HBase's default value.
func (s *script) formatNewFamily(family hbase.Family) string {
	defaults := hbase.NewFamily(family.Name)
	attributes, defaultValues := family.GetAttributes(), defaults.GetAttributes()
	maps.DeleteFunc(attributes, func(name, text string) bool { return text == defaultValues[name] })
	return s.buildAttributes(&family, attributes).String()
}

// buildAttributes returns the hash that sets attributes of family, or of the table if family is nil. An empty
// value removes an attribute.
func (s *script) buildAttributes(family *hbase.Family, attributes map[string]string) (options hash) {
	var metadata, configuration hash
	definitions, location := hbase.TableAttributes, &hbase.Family{}
	if family != nil {
		definitions, location = hbase.FamilyConfigAttributes, family
		options.addEntry("NAME", quoteString(family.Name))
	}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		text := attributes[name]
		definition, isDefined := definitions[name]
		normalized, isValid := definition.NormalizeValue(text)
		hasShellKey := isDefined && isValid && text != "" && slices.Contains(shellKeys, name)
		switch {
		case hbase.IsSecretAttribute(name):
			s.addComment("The next command omits %s, which is a secret.", escape.FormatBinary(name))
		case !utf8.ValidString(name) || !utf8.ValidString(text):
			if s.err == nil {
				s.err = fmt.Errorf("the attribute %s is %s, but the hbase shell accepts only UTF-8 text in attributes", escape.FormatBinary(name), escape.FormatBinary(text))
			}
		case family != nil && hbase.IsFamilyField(name):
			options.addEntry(name, formatScalar(text))
		case hasShellKey && definition.Type == hbase.IntegerAttribute:
			options.addEntry(name, normalized)
		case hasShellKey:
			options.addEntry(name, quoteString(normalized))
		case location.IsStoredAsConfiguration(name):
			configuration.addEntry(quoteString(name), quoteValue(text))
		default:
			metadata.addEntry(quoteString(name), quoteValue(text))
		}
	}
	options.addHash("METADATA", metadata)
	options.addHash("CONFIGURATION", configuration)
	return options
}

// quoteValue returns nil for an empty value, which the shell of HBase 2.2 would store instead of removing the attribute.
func quoteValue(text string) string {
	if text == "" {
		return "nil"
	}
	return quoteString(text)
}

// formatScalar quotes text unless it is an integer.
func formatScalar(text string) string {
	if _, err := strconv.Atoi(text); err == nil {
		return text
	}
	return quoteString(text)
}

func buildSplitOptions(splits [][]byte) (options hash) {
	if len(splits) == 0 {
		return nil
	}
	regionCount := len(splits) + 1
	for algorithm, computeSplits := range map[string]func(int) [][]byte{"HexStringSplit": hbase.ComputeHexSplits, "UniformSplit": hbase.ComputeUniformSplits} {
		if slices.EqualFunc(splits, computeSplits(regionCount), bytes.Equal) {
			options.addEntry("NUMREGIONS", strconv.Itoa(regionCount))
			options.addEntry("SPLITALGO", quoteString(algorithm))
			return options
		}
	}
	const keysPerLine = 8
	var lines []string
	for keys := range slices.Chunk(splits, keysPerLine) {
		literals := make([]string, len(keys))
		for i, key := range keys {
			literals[i] = quoteSplitPoint(key)
		}
		lines = append(lines, strings.Join(literals, ", "))
	}
	options.addEntry("SPLITS", "["+strings.Join(lines, ",\n    ")+"]")
	return options
}
