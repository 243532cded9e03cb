package hbase

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	minBlockSize         = 1 << 10
	maxBlockSize         = 16 << 20
	maxFamilyNameLength  = 127
	bloomPrefixLengthKey = "RowPrefixBloomFilter.prefix_length"
	dfsReplicationKey    = "DFS_REPLICATION"
	reservedName         = "zookeeper" // invalid as a namespace and as a table qualifier
)

// PrefixBloomFilter is the bloom filter type that hashes a fixed-length row key prefix.
const PrefixBloomFilter = "ROWPREFIX_FIXED_LENGTH"

var compressions = []string{"NONE", "GZ", "SNAPPY", "LZ4", "ZSTD", "LZO", "BZIP2", "LZMA", "BROTLI"}

// A SchemaError is a table definition that HBase rejects.
type SchemaError struct {
	RequestError
	// Family is the invalid family, or nil if the error concerns the table itself.
	Family *Family
}

func (e *SchemaError) Unwrap() error { return &e.RequestError }

// ValidateSchema returns a *SchemaError if every HBase 2.6.4 would reject the table definition.
// Its message uses a scenario's attribute names.
func ValidateSchema(schema Schema) error {
	if violation := findTableNameViolation(schema.Name); violation != "" {
		return &SchemaError{RequestError{IllegalArgument, fmt.Sprintf("the table name %q %s", schema.Name, violation)}, nil}
	}
	if len(schema.Families) == 0 && schema.Ownership != Existing {
		return &SchemaError{RequestError{DoNotRetry, "table " + schema.Name + " requires at least one family"}, nil}
	}
	if violation := findTableAttributeViolation(&schema); violation != "" {
		return &SchemaError{RequestError{DoNotRetry, "in table " + schema.Name + ", " + violation}, nil}
	}
	for _, family := range schema.Families {
		if violation := findFamilyNameViolation(family.Name); violation != "" {
			return &SchemaError{RequestError{IllegalArgument, fmt.Sprintf("the family name %q %s", family.Name, violation)}, &family}
		}
		if schema.Ownership == Existing {
			continue
		}
		if violation := findAttributeViolation(family, schema.hasSanityChecks()); violation != "" {
			return &SchemaError{RequestError{DoNotRetry, "in family " + family.Name + ", " + violation}, &family}
		}
	}
	return nil
}

// ValidateNamespace returns a *RequestError if name is not a valid namespace name.
func ValidateNamespace(name string) error {
	if name == "" || name == reservedName || !isAlphanumericOr(name, "_") {
		return newIllegalArgumentError("the namespace name %q must consist of letters, digits and _, and must not be %q", name, reservedName)
	}
	return nil
}

// isAlphanumericOr reports whether text contains only characters from punctuation and the UTF-16 code
// units that Java classifies as alphabetic or as digits.
func isAlphanumericOr(text, punctuation string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		isAlphanumeric := r <= 0xFFFF && unicode.In(r, unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.Nd)
		return !isAlphanumeric && !strings.ContainsRune(punctuation, r)
	})
}

func findTableNameViolation(name string) string {
	tableName := ParseTableName(name)
	namespace, qualifier := tableName.Namespace, tableName.Qualifier
	switch {
	case namespace == "" || qualifier == "":
		return "has an empty namespace or qualifier"
	case namespace == reservedName || qualifier == reservedName:
		return "is reserved by HBase"
	case !isAlphanumericOr(namespace, "_"):
		return "may contain only letters, digits and _ in its namespace"
	case !isAlphanumericOr(qualifier, "_-."):
		return "may contain only letters, digits, _, - and ."
	case qualifier[0] == '.' || qualifier[0] == '-':
		return "must not start with . or -"
	}
	return ""
}

func findFamilyNameViolation(name string) string {
	switch {
	case name == "" || len(name) > maxFamilyNameLength:
		return fmt.Sprintf("must have 1 to %d bytes", maxFamilyNameLength)
	case name[0] == '.':
		return "must not start with a period"
	case name == "recovered.edits":
		return "is reserved by HBase"
	case strings.ContainsAny(name, ":/\\\x7F") || strings.ContainsFunc(name, func(r rune) bool { return r < ' ' }):
		return `must not contain a control character, :, / or \`
	}
	return ""
}

func findAttributeViolation(f Family, hasSanityChecks bool) string {
	switch {
	case f.Versions < 1:
		return fmt.Sprintf("versions is %d, expected at least 1", f.Versions)
	case f.MinVersions < 0 || f.MinVersions > f.Versions:
		return fmt.Sprintf("min_versions is %d, expected 0 to versions (%d)", f.MinVersions, f.Versions)
	case f.TTLSeconds < 1:
		return fmt.Sprintf("ttl is %ds, expected at least 1s", f.TTLSeconds)
	case hasSanityChecks && strings.HasPrefix(f.Config[dfsReplicationKey], "-"):
		return fmt.Sprintf("%s is %s, expected at least 0", dfsReplicationKey, f.Config[dfsReplicationKey])
	case hasSanityChecks && (f.BlockSize < minBlockSize || f.BlockSize > maxBlockSize):
		return fmt.Sprintf("blocksize is %d, expected %d to %d", f.BlockSize, minBlockSize, maxBlockSize)
	case f.BloomFilter == PrefixBloomFilter && f.GetBloomPrefixLength() < 1:
		return "bloomfilter " + PrefixBloomFilter + " requires a positive " + bloomPrefixLengthKey + " in config"
	}
	return findEnumViolation(f)
}

// GetBloomPrefixLength returns the configured row key prefix length, or 0 if it is missing or not an
// integer.
func (f *Family) GetBloomPrefixLength() int {
	length, _ := strconv.Atoi(f.Config[bloomPrefixLengthKey])
	return length
}

func findEnumViolation(f Family) string {
	type enumAttribute struct {
		name, value string
		allowed     []string
	}
	attributes := []enumAttribute{
		{"keep_deleted_cells", f.KeepDeletedCells, []string{"FALSE", "TRUE", "TTL"}},
		{"compression", f.Compression, compressions},
		{"bloomfilter", f.BloomFilter, []string{"NONE", "ROW", "ROWCOL", PrefixBloomFilter}},
		{"data_block_encoding", f.DataBlockEncoding, []string{"NONE", "PREFIX", "DIFF", "FAST_DIFF", "ROW_INDEX_V1"}},
	}
	for _, attribute := range []enumAttribute{
		{name: "COMPRESSION_COMPACT", allowed: compressions},
		{name: "REPLICATION_SCOPE", allowed: []string{"0", "1", "2"}},
		{name: "IN_MEMORY_COMPACTION", allowed: []string{"NONE", "BASIC", "EAGER", "ADAPTIVE"}},
	} {
		if value, isSet := f.Config[attribute.name]; isSet {
			attributes = append(attributes, enumAttribute{attribute.name, strings.ToUpper(value), attribute.allowed})
		}
	}
	for _, attribute := range attributes {
		if !slices.Contains(attribute.allowed, attribute.value) {
			return fmt.Sprintf("%s is %q, expected one of %s", attribute.name, attribute.value, strings.Join(attribute.allowed, ", "))
		}
	}
	return ""
}
