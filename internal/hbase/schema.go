package hbase

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// TableOwnership specifies how a table is named and whether the session manages it.
type TableOwnership int

// The ownership modes.
const (
	Private  TableOwnership = iota // created with a session-specific name
	Exact                          // created with the declared name, which must not exist
	Existing                       // never created, truncated or dropped
)

// A Schema declares a table.
type Schema struct {
	// Name may have the form namespace:name unless Ownership is Private.
	Name      string
	Ownership TableOwnership
	Families  []Family // sorted by name; may be empty for an Existing table
	Splits    [][]byte // split keys: ascending, distinct and non-empty
	// Attributes are those of the table descriptor, including its configuration.
	Attributes map[string]string
}

// Forever is the TTL of a family whose cells do not expire.
const Forever = math.MaxInt32

// A Family is a column family and its attributes. Enum values use HBase's upper-case names.
type Family struct {
	Name              string
	Versions          int
	MinVersions       int
	TTLSeconds        int
	KeepDeletedCells  string // FALSE, TRUE or TTL
	Compression       string
	BloomFilter       string
	DataBlockEncoding string
	BlockSize         int
	InMemory          bool
	Config            map[string]string // any other attribute
	// IsConfiguration overrides, by name in Config, the rule that a descriptor stores dotted names as
	// configuration and other names as attributes.
	IsConfiguration map[string]bool
}

// NewFamily returns a family with HBase's default attributes.
func NewFamily(name string) Family {
	return Family{
		Name: name, Versions: 1, TTLSeconds: Forever, KeepDeletedCells: "FALSE",
		Compression: "NONE", BloomFilter: "ROW", DataBlockEncoding: "NONE", BlockSize: 64 << 10,
	}
}

const inMemoryAttribute = "IN_MEMORY"

func (f *Family) getIntegerAttributes() map[string]*int {
	return map[string]*int{
		"VERSIONS": &f.Versions, "MIN_VERSIONS": &f.MinVersions, "TTL": &f.TTLSeconds, "BLOCKSIZE": &f.BlockSize,
	}
}

func (f *Family) getEnumAttributes() map[string]*string {
	return map[string]*string{
		"KEEP_DELETED_CELLS": &f.KeepDeletedCells, "COMPRESSION": &f.Compression,
		"BLOOMFILTER": &f.BloomFilter, "DATA_BLOCK_ENCODING": &f.DataBlockEncoding,
	}
}

// GetAttributes returns the attributes as a column family descriptor stores them.
func (f *Family) GetAttributes() map[string]string {
	attributes := map[string]string{inMemoryAttribute: strconv.FormatBool(f.InMemory)}
	for name, number := range f.getIntegerAttributes() {
		attributes[name] = strconv.Itoa(*number)
	}
	for name, enumValue := range f.getEnumAttributes() {
		attributes[name] = *enumValue
	}
	maps.Copy(attributes, f.Config)
	return attributes
}

// SetAttribute parses text into the attribute that a column family descriptor stores under name.
func (f *Family) SetAttribute(name, text string) error {
	if number, ok := f.getIntegerAttributes()[name]; ok {
		parsed, err := strconv.ParseInt(text, 10, 32)
		if err != nil {
			return fmt.Errorf("%s of family %s is %q, expected a 32-bit integer", name, f.Name, text)
		}
		*number = int(parsed)
	} else if enumValue, ok := f.getEnumAttributes()[name]; ok {
		*enumValue = strings.ToUpper(text)
	} else if name == inMemoryAttribute {
		f.InMemory = strings.EqualFold(text, "true")
	} else {
		if f.Config == nil {
			f.Config = map[string]string{}
		}
		f.Config[name] = text
	}
	return nil
}

// IsStoredAsConfiguration reports whether a descriptor stores the attribute name in its configuration. By default
// that applies to dotted names, as in the shell's CONFIGURATION, because the master reads some of them only there.
func (f *Family) IsStoredAsConfiguration(name string) bool {
	if isConfiguration, isSet := f.IsConfiguration[name]; isSet {
		return isConfiguration
	}
	return strings.Contains(name, ".")
}

// SetConfiguration records whether a descriptor stores the attribute name in its configuration.
func (f *Family) SetConfiguration(name string, isConfiguration bool) {
	if _, isInConfig := f.Config[name]; !isInConfig || f.IsStoredAsConfiguration(name) == isConfiguration {
		return
	}
	if f.IsConfiguration == nil {
		f.IsConfiguration = map[string]bool{}
	}
	f.IsConfiguration[name] = isConfiguration
}

// FindFamily returns the item of families that is called name, or nil.
func FindFamily(families []Family, name string) *Family {
	if index := slices.IndexFunc(families, func(f Family) bool { return f.Name == name }); index >= 0 {
		return &families[index]
	}
	return nil
}

// ErrTableMissing is wrapped by the error for an existing table that the server does not have.
var ErrTableMissing = errors.New("does not exist")

// Description is a table as the server reports it.
type Description struct {
	Families []Family // sorted by name
	Regions  []Region // in key order
	// Attributes are those of the table descriptor, including its configuration.
	Attributes map[string]string
	// IsPartial is true if the protocol reports no table attributes, and only the PartialFamilyAttributes.
	IsPartial bool
}

// PartialFamilyAttributes are the attributes that Thrift 1 reports.
var PartialFamilyAttributes = []string{"VERSIONS", "TTL", "COMPRESSION", "BLOOMFILTER", inMemoryAttribute}

// HasFamilyAttribute reports whether the families have the actual value of the attribute name.
func (d *Description) HasFamilyAttribute(name string) bool {
	return !d.IsPartial || slices.Contains(PartialFamilyAttributes, name)
}

// ListSplits returns the start keys of all regions except the first.
func (d *Description) ListSplits() (splits [][]byte) {
	for _, region := range d.Regions {
		if len(region.Start) > 0 {
			splits = append(splits, region.Start)
		}
	}
	return splits
}
