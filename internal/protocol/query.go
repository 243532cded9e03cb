package protocol

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
)

// Fields of Column, TimeRange and ColumnFamilyTimeRange.
const (
	columnFamily    = 1
	columnQualifier = 2
	timeRangeFrom   = 1
	timeRangeTo     = 2

	familyTimeRangeFamily = 1
	familyTimeRangeRange  = 2
)

// RawAttribute is the operation attribute that makes a get or a scan raw.
const RawAttribute = "_raw_"

// A querySchema describes the fields that Get and Scan have in common, under different numbers.
type querySchema struct {
	messageName                                            string
	column, attribute, filter, timeRange, versions         protofield.Number
	storeLimit, storeOffset, familyTimeRange, loadOnDemand protofield.Number
	cacheBlocks                                            protofield.Number
	unhandledFields                                        []fieldRule
}

// newDefaultQuery returns the query of a message that has no query fields.
func newDefaultQuery() hbase.Query { return hbase.Query{Versions: 1, TimeRange: hbase.AllTime} }

// appendQuery omits load_column_families_on_demand unless it is false, so the server's default applies.
func appendQuery(m protofield.Message, query *hbase.Query, schema *querySchema) protofield.Message {
	var offset int
	for _, column := range query.Columns {
		// The server merges entries with the same family.
		m, offset = m.BeginNested(schema.column)
		m = m.AppendBytes(columnFamily, column.Family)
		if !column.WholeFamily {
			m = m.AppendBytes(columnQualifier, column.Qualifier)
		}
		m = m.EndNested(offset)
	}
	if query.Filter != nil {
		m = m.AppendBytes(schema.filter, EncodeFilter(query.Filter))
	}
	if query.TimeRange != hbase.AllTime {
		m = appendTimeRange(m, schema.timeRange, query.TimeRange)
	}
	for _, entry := range query.FamilyTimeRanges {
		m, offset = m.BeginNested(schema.familyTimeRange)
		m = appendTimeRange(m.AppendBytes(familyTimeRangeFamily, entry.Family), familyTimeRangeRange, entry.TimeRange).EndNested(offset)
	}
	if query.HasStoreLimit {
		m = m.AppendUint(schema.storeLimit, clampToInt32(query.StoreLimit))
	}
	if query.StoreOffset > 0 {
		m = m.AppendUint(schema.storeOffset, clampToInt32(query.StoreOffset))
	}
	if query.LoadsAllFamilies {
		m = m.AppendBool(schema.loadOnDemand, false)
	}
	if query.SkipsBlockCache {
		m = m.AppendBool(schema.cacheBlocks, false)
	}
	if query.Raw {
		m, offset = m.BeginNested(schema.attribute)
		m = m.AppendString(pairName, RawAttribute).AppendString(pairValue, "\xFF").EndNested(offset)
	}
	if query.Versions > 1 {
		m = m.AppendUint(schema.versions, clampToInt32(query.Versions))
	}
	return m
}

func appendTimeRange(m protofield.Message, field protofield.Number, timeRange hbase.TimeRange) protofield.Message {
	m, offset := m.BeginNested(field)
	return m.AppendUint(timeRangeFrom, uint64(timeRange.From)).AppendUint(timeRangeTo, uint64(timeRange.To)).EndNested(offset)
}

func clampToInt32(count int) uint64 { return uint64(min(count, math.MaxInt32)) }

func decodeCount(field protofield.Field) int { return int(min(field.Uint, math.MaxInt32)) }

// decodeQueryField stores a field of a Get or a Scan in query, or applies schema.unhandledFields to it.
func (d *decoder) decodeQueryField(query *hbase.Query, field protofield.Field, schema *querySchema) {
	switch field.Number {
	case schema.column:
		query.Columns = d.appendColumns(query.Columns, field.Bytes)
	case schema.attribute:
		name, value := d.decodePair(field.Bytes)
		d.RecordError(ApplyQueryAttribute(query, name, value))
	case schema.storeLimit:
		limit := int(int32(field.Uint)) // negative for no limit
		query.StoreLimit, query.HasStoreLimit = max(limit, 0), limit >= 0
	case schema.storeOffset:
		query.StoreOffset = decodeCount(field)
	case schema.loadOnDemand:
		query.LoadsAllFamilies = field.Uint == 0
	case schema.familyTimeRange:
		query.FamilyTimeRanges = append(query.FamilyTimeRanges, hbase.FamilyTimeRange{
			Family:    d.FindField(field.Bytes, familyTimeRangeFamily).Bytes,
			TimeRange: d.decodeTimeRange(d.FindField(field.Bytes, familyTimeRangeRange).Bytes),
		})
	case schema.cacheBlocks: // never changes a result
	case schema.filter:
		query.Filter = d.decodeFilter(field.Bytes)
	case schema.timeRange:
		query.TimeRange = d.decodeTimeRange(field.Bytes)
	case schema.versions:
		query.Versions = decodeCount(field)
		d.requireSupported(query.Versions > 0, schema.messageName+".max_versions of 0")
	default:
		d.checkUnhandledField(schema.messageName, field, schema.unhandledFields...)
	}
}

// ApplyQueryAttribute stores an operation attribute in query. It ignores an application's own
// attributes, as a server without coprocessors does.
func ApplyQueryAttribute(query *hbase.Query, name string, value []byte) error {
	switch name {
	case RawAttribute:
		if len(value) != 1 {
			return fmt.Errorf("%w: the attribute _raw_ has %d bytes, expected 1", ErrMalformed, len(value))
		}
		query.Raw = value[0] != 0
	case "VISIBILITY":
		return newUnsupportedError("visibility labels (the attribute VISIBILITY)")
	}
	return nil
}

// appendColumns adds the selectors of a Column message. As in HBase, a selector of an entire family
// replaces the earlier selectors of its columns, and vice versa.
func (d *decoder) appendColumns(columns []hbase.Column, message []byte) []hbase.Column {
	family := d.FindField(message, columnFamily).Bytes
	var added []hbase.Column
	for field := range d.IterateFields(message) {
		if field.Number == columnQualifier {
			added = append(added, hbase.Column{Family: family, Qualifier: field.Bytes})
		} else if field.Number != columnFamily {
			d.checkUnhandledField("Column", field)
		}
	}
	if added == nil {
		added = []hbase.Column{{Family: family, WholeFamily: true}}
	}
	columns = slices.DeleteFunc(columns, func(earlier hbase.Column) bool {
		return (earlier.WholeFamily || added[0].WholeFamily) && bytes.Equal(earlier.Family, family)
	})
	return append(columns, added...)
}

func (d *decoder) decodeTimeRange(message []byte) hbase.TimeRange {
	timeRange := hbase.AllTime
	for field := range d.IterateFields(message) {
		switch field.Number {
		case timeRangeFrom:
			timeRange.From = int64(field.Uint)
		case timeRangeTo:
			timeRange.To = int64(field.Uint)
		default:
			d.checkUnhandledField("TimeRange", field)
		}
	}
	return timeRange
}
