// Package drift compares a declared table with the table on a server.
package drift

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A Declaration is a schema, and which of its parts the user stated.
type Declaration struct {
	hbase.Schema
	// HasAttribute reports whether an attribute of family, or of the table if family is "", was stated.
	HasAttribute func(family, name string) bool
	HasSplits    bool
}

// A Kind is a category of Difference.
type Kind int

// The kinds of Difference.
const (
	Attribute Kind = iota
	MissingFamily
	ExtraFamily
	Splits
)

// A Difference is one part of a table that is not as declared, or that the server did not report.
type Difference struct {
	Kind Kind
	// Family is empty for a table attribute and for Splits.
	Family string
	// Name is the attribute's name on the server. Expected and Actual are its values, and empty if it is not set.
	Name, Expected, Actual string
	// ExpectedSplits and ActualSplits are set for Splits.
	ExpectedSplits, ActualSplits [][]byte
	// IsUnknown is true if the server did not report the actual value.
	IsUnknown bool
	// IsUndeclared is true if the expected value is only HBase's default.
	IsUndeclared bool
}

// CompareSchema returns the differences of the families, the table attributes and the split points, in that
// order. actual is nil if the user may not read the descriptor of a table that has the declared families.
func CompareSchema(declared Declaration, actual *hbase.Description) []Difference {
	c := comparison{declared: declared, actual: actual}
	if actual == nil {
		c.actual, c.isDenied = &hbase.Description{Families: declared.Families, IsPartial: true}, true
	}
	c.compareFamilies()
	c.compareTableAttributes()
	if splits := c.actual.ListSplits(); declared.HasSplits && (c.isDenied || !slices.EqualFunc(declared.Splits, splits, bytes.Equal)) {
		c.differences = append(c.differences, Difference{Kind: Splits, ExpectedSplits: declared.Splits, ActualSplits: splits, IsUnknown: c.isDenied})
	}
	return c.differences
}

// SelectDeclared removes the differences from HBase's defaults, which an existing table may have.
func SelectDeclared(differences []Difference) []Difference {
	return slices.DeleteFunc(slices.Clone(differences), func(d Difference) bool { return d.IsUndeclared })
}

// HasKnownDifference reports whether the table is certain to differ from its declaration.
func HasKnownDifference(differences []Difference) bool {
	return slices.ContainsFunc(differences, func(d Difference) bool { return !d.IsUnknown })
}

type comparison struct {
	declared    Declaration
	actual      *hbase.Description
	isDenied    bool
	differences []Difference
}

func (c *comparison) compareFamilies() {
	for _, expected := range c.declared.Families {
		actual := hbase.FindFamily(c.actual.Families, expected.Name)
		if actual == nil {
			c.differences = append(c.differences, Difference{Kind: MissingFamily, Family: expected.Name})
			continue
		}
		expectedValues, actualValues := expected.GetAttributes(), actual.GetAttributes()
		for _, name := range listNames(expectedValues, actualValues) {
			c.compareAttribute(hbase.FamilyConfigAttributes[name], Difference{
				Family: expected.Name, Name: name, Expected: expectedValues[name], Actual: actualValues[name],
				IsUnknown: c.isDenied || !c.actual.HasFamilyAttribute(name), IsUndeclared: !c.declared.HasAttribute(expected.Name, name),
			})
		}
	}
	for _, actual := range c.actual.Families {
		if hbase.FindFamily(c.declared.Families, actual.Name) == nil {
			c.differences = append(c.differences, Difference{Kind: ExtraFamily, Family: actual.Name, IsUndeclared: true})
		}
	}
}

func (c *comparison) compareTableAttributes() {
	expected := renumberCoprocessors(c.declared.Attributes, c.actual.Attributes)
	for _, name := range listNames(expected, c.actual.Attributes) {
		_, isDeclared := expected[name]
		if isDeclared || name != hbase.StoreFileTrackerAttribute {
			c.compareAttribute(hbase.TableAttributes[name], Difference{
				Name: name, Expected: expected[name], Actual: c.actual.Attributes[name], IsUnknown: c.actual.IsPartial, IsUndeclared: !isDeclared,
			})
		}
	}
}

// compareAttribute adds d unless its two values are equivalent.
func (c *comparison) compareAttribute(definition hbase.AttributeDefinition, d Difference) {
	normalizeValue := func(text string) string {
		text, _ = definition.NormalizeValue(text)
		_, text = hbase.ParseCoprocessor(d.Name, text)
		return text
	}
	// An encrypted family has a generated key, which a file cannot reproduce.
	if d.IsUndeclared && (hbase.IsBookkeepingAttribute(d.Name) || hbase.IsSecretAttribute(d.Name)) {
		return
	}
	if d.IsUnknown || normalizeValue(d.Expected) != normalizeValue(d.Actual) {
		d.Expected, d.Actual = cmp.Or(d.Expected, definition.Default), cmp.Or(d.Actual, definition.Default)
		c.differences = append(c.differences, d)
	}
}

// renumberCoprocessors returns declared with each coprocessor under the name that its class has in actual, or
// else under an unused name. The number in a name only records the order in which coprocessors were added.
func renumberCoprocessors(declared, actual map[string]string) map[string]string {
	renumbered, used := map[string]string{}, map[string]string{}
	maps.Copy(used, actual)
	for _, name := range listNames(declared, nil) {
		text := declared[name]
		if class, _ := hbase.ParseCoprocessor(name, text); class != "" {
			name = hbase.FindCoprocessor(actual, class)
			if _, isTaken := renumbered[name]; name == "" || isTaken {
				name = hbase.NewCoprocessorName(used)
			}
		}
		renumbered[name], used[name] = text, text
	}
	return renumbered
}

func listNames(a, b map[string]string) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(names)
	return slices.Compact(names)
}

// ListMissingKeys returns the items of keys that the sorted list others does not contain.
func ListMissingKeys(keys, others [][]byte) [][]byte {
	return slices.DeleteFunc(slices.Clone(keys), func(key []byte) bool {
		_, found := slices.BinarySearchFunc(others, key, bytes.Compare)
		return found
	})
}
