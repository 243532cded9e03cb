package hbase

import (
	"cmp"
	"fmt"
	"strings"
)

// SplitRestrictionAttribute selects a rule that shortens every split key.
const SplitRestrictionAttribute = "hbase.regionserver.region.split_restriction.type"

// GetSplitPolicy returns the simple class name of the table's split policy, or "" for the server's default.
func (s *Schema) GetSplitPolicy() string {
	return GetSimpleClassName(cmp.Or(s.Attributes["SPLIT_POLICY"], s.Attributes["hbase.regionserver.region.split.policy"]))
}

// HasPrefixSplitPolicy reports whether the table's split policy shortens the split keys that a server selects.
func (s *Schema) HasPrefixSplitPolicy() bool {
	return strings.HasSuffix(s.GetSplitPolicy(), "KeyPrefixRegionSplitPolicy")
}

// CheckSplittable returns a *RequestError if the table's attributes forbid splits.
func (s *Schema) CheckSplittable() error {
	if policy := s.GetSplitPolicy(); policy == "DisabledRegionSplitPolicy" {
		return &RequestError{DoNotRetry, fmt.Sprintf("cannot split a region of table %s: its split policy is %s", s.Name, policy)}
	}
	if !s.GetBoolAttribute("SPLIT_ENABLED", true) {
		return &RequestError{DoNotRetry, fmt.Sprintf("cannot split a region of table %s: SPLIT_ENABLED is false", s.Name)}
	}
	return nil
}

// CheckMergeable returns a *RequestError if the table's attributes forbid merges.
func (s *Schema) CheckMergeable() error {
	if !s.GetBoolAttribute("MERGE_ENABLED", true) {
		return &RequestError{DoNotRetry, fmt.Sprintf("cannot merge regions of table %s: MERGE_ENABLED is false", s.Name)}
	}
	return nil
}

// IsCompactionEnabled reports whether a server compacts the table's regions.
func (s *Schema) IsCompactionEnabled() bool { return s.GetBoolAttribute("COMPACTION_ENABLED", true) }
