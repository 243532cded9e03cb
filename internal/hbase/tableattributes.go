package hbase

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Names of table attributes.
const (
	CellSizeLimitAttribute     = "hbase.server.keyvalue.maxsize"
	RegionReplicationAttribute = "REGION_REPLICATION"
	sanityChecksAttribute      = "hbase.table.sanity.checks"
)

// GetBoolAttribute returns the value of a table attribute, or defaultValue if it is not set.
func (s *Schema) GetBoolAttribute(name string, defaultValue bool) bool {
	if text, isSet := s.Attributes[name]; isSet {
		return strings.EqualFold(text, "true")
	}
	return defaultValue
}

// GetIntAttribute returns the value of a table attribute, or defaultValue if it is not an integer.
func (s *Schema) GetIntAttribute(name string, defaultValue int64) int64 {
	if number, err := strconv.ParseInt(strings.TrimSpace(s.Attributes[name]), 10, 64); err == nil {
		return number
	}
	return defaultValue
}

func (s *Schema) hasSanityChecks() bool { return s.GetBoolAttribute(sanityChecksAttribute, true) }

// findTableAttributeViolation implements the table-level rules of HBase's TableDescriptorChecker.
func findTableAttributeViolation(schema *Schema) string {
	findViolation := func(minValue int64, names ...string) string {
		for _, name := range names {
			text, isSet := schema.Attributes[name]
			if !isSet {
				continue
			}
			number, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
			if err != nil {
				return fmt.Sprintf("%s is %q, expected an integer", name, text)
			}
			if number < minValue && schema.hasSanityChecks() {
				return fmt.Sprintf("%s is %d, expected at least %d; set %s to false to skip this check", name, number, minValue, sanityChecksAttribute)
			}
			break // the first name overrides the others
		}
		return ""
	}
	const minFileSize, minFlushSize, noMinimum = 2 << 20, 1 << 20, -1 << 63
	return cmp.Or(
		findViolation(schema.GetIntAttribute("hbase.hregion.max.filesize.limit", minFileSize), "MAX_FILESIZE", "hbase.hregion.max.filesize"),
		findViolation(schema.GetIntAttribute("hbase.hregion.memstore.flush.size.limit", minFlushSize), "MEMSTORE_FLUSHSIZE", "hbase.hregion.memstore.flush.size"),
		findViolation(1, RegionReplicationAttribute),
		findViolation(noMinimum, CellSizeLimitAttribute),
	)
}
