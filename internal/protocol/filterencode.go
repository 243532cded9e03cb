package protocol

import (
	"fmt"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
)

const javaFilterPackage = "org.apache.hadoop.hbase.filter."

// EncodeFilter returns node as a serialized Filter message.
func EncodeFilter(node filter.Filter) []byte { return pb.MustMarshal(encodeFilterNode(node)) }

func encodeFilterNode(node filter.Filter) *pb.Filter {
	switch f := node.(type) {
	case *filter.And:
		return encodeFilterList(pb.FilterList_MUST_PASS_ALL, f.Filters)
	case *filter.Or:
		return encodeFilterList(pb.FilterList_MUST_PASS_ONE, f.Filters)
	case *filter.Skip:
		return wrapFilter(&pb.SkipFilter{Filter: encodeFilterNode(f.Filter)})
	case *filter.While:
		return wrapFilter(&pb.WhileMatchFilter{Filter: encodeFilterNode(f.Filter)})
	case *filter.KeyOnly:
		return wrapFilter(&pb.KeyOnlyFilter{LenAsVal: &f.LengthAsValue})
	case *filter.FirstKeyOnly:
		return wrapFilter(&pb.FirstKeyOnlyFilter{})
	case *filter.FirstKeyValueMatchingQualifiers:
		return wrapFilter(&pb.FirstKeyValueMatchingQualifiersFilter{Qualifiers: f.Qualifiers})
	case *filter.RandomRow:
		return wrapFilter(&pb.RandomRowFilter{Chance: &f.Chance})
	case *filter.ExcludeAll:
		return wrapFilter(&pb.FilterAllFilter{})
	case *filter.Prefix:
		return wrapFilter(&pb.PrefixFilter{Prefix: convertNilToEmpty(f.Prefix)})
	case *filter.ColumnPrefix:
		return wrapFilter(&pb.ColumnPrefixFilter{Prefix: convertNilToEmpty(f.Prefix)})
	case *filter.MultipleColumnPrefix:
		return wrapFilter(&pb.MultipleColumnPrefixFilter{SortedPrefixes: f.Prefixes})
	case *filter.ColumnCountGet:
		return wrapFilter(&pb.ColumnCountGetFilter{Limit: &f.Limit})
	case *filter.Page:
		return wrapFilter(&pb.PageFilter{PageSize: &f.Size})
	case *filter.ColumnPagination:
		if f.HasStart {
			return wrapFilter(&pb.ColumnPaginationFilter{Limit: &f.Limit, ColumnOffset: convertNilToEmpty(f.Start)})
		}
		return wrapFilter(&pb.ColumnPaginationFilter{Limit: &f.Limit, Offset: &f.Offset})
	case *filter.InclusiveStop:
		return wrapFilter(&pb.InclusiveStopFilter{StopRowKey: convertNilToEmpty(f.Stop)})
	case *filter.Timestamps:
		return wrapFilter(&pb.TimestampsFilter{Timestamps: f.Timestamps, CanHint: &f.CanHint})
	case *filter.Row:
		return wrapFilter(&pb.RowFilter{CompareFilter: encodeComparison(&f.Comparison)})
	case *filter.Family:
		return wrapFilter(&pb.FamilyFilter{CompareFilter: encodeComparison(&f.Comparison)})
	case *filter.Qualifier:
		return wrapFilter(&pb.QualifierFilter{CompareFilter: encodeComparison(&f.Comparison)})
	case *filter.Value:
		return wrapFilter(&pb.ValueFilter{CompareFilter: encodeComparison(&f.Comparison)})
	case *filter.ColumnRange:
		return wrapFilter(&pb.ColumnRangeFilter{
			MinColumn: encodeColumnBound(f.Start, f.HasEmptyStart), MinColumnInclusive: &f.IncludeStart,
			MaxColumn: encodeColumnBound(f.Stop, f.HasEmptyStop), MaxColumnInclusive: &f.IncludeStop,
		})
	case *filter.SingleColumnValue:
		return wrapFilter(encodeSingleColumnValue(f))
	case *filter.SingleColumnValueExclude:
		return wrapFilter(&pb.SingleColumnValueExcludeFilter{SingleColumnValueFilter: encodeSingleColumnValue(&f.SingleColumnValue)})
	case *filter.DependentColumn:
		return wrapFilter(&pb.DependentColumnFilter{
			ColumnFamily: convertNilToEmpty(f.Family), ColumnQualifier: convertNilToEmpty(f.Qualifier),
			DropDependentColumn: &f.DropColumn, CompareFilter: encodeComparison(f.Comparison),
		})
	case *filter.ColumnValue:
		return wrapFilter(&hbase2pb.ColumnValueFilter{
			Family: convertNilToEmpty(f.Family), Qualifier: convertNilToEmpty(f.Qualifier),
			CompareOp: new(pb.CompareType(f.Operator)), Comparator: encodeComparator(&f.Comparison),
		})
	case *filter.FuzzyRow:
		return encodeFuzzyRow(f)
	case *filter.MultiRowRange:
		return encodeMultiRowRange(f)
	}
	panic(fmt.Sprintf("cannot encode the filter type %T", node))
}

// getClassName returns the Java class of a filter or comparator, whose simple name is the message name.
func getClassName(message proto.Message) *string {
	return new(javaFilterPackage + string(message.ProtoReflect().Descriptor().Name()))
}

func wrapFilter(message proto.Message) *pb.Filter {
	return &pb.Filter{Name: getClassName(message), SerializedFilter: pb.MustMarshal(message)}
}

// convertNilToEmpty forces a field to be serialized, because Java decodes an absent field as null.
func convertNilToEmpty(data []byte) []byte {
	if data == nil {
		return []byte{}
	}
	return data
}

func convertEmptyToNil(data []byte) []byte {
	if len(data) == 0 {
		return nil
	}
	return data
}

// encodeColumnBound returns nil for an open bound, because in Java only null is one.
func encodeColumnBound(bound []byte, isEmptyQualifier bool) []byte {
	if isEmptyQualifier {
		return []byte{}
	}
	return convertEmptyToNil(bound)
}

func encodeFilterList(operator pb.FilterList_Operator, filters []filter.Filter) *pb.Filter {
	list := &pb.FilterList{Operator: &operator}
	for _, member := range filters {
		list.Filters = append(list.Filters, encodeFilterNode(member))
	}
	return wrapFilter(list)
}

func encodeSingleColumnValue(f *filter.SingleColumnValue) *pb.SingleColumnValueFilter {
	return &pb.SingleColumnValueFilter{
		ColumnFamily: convertNilToEmpty(f.Family), ColumnQualifier: convertNilToEmpty(f.Qualifier),
		CompareOp: new(pb.CompareType(f.Operator)), Comparator: encodeComparator(&f.Comparison),
		FilterIfMissing: &f.FilterIfMissing, LatestVersionOnly: &f.LatestVersionOnly,
	}
}

func encodeFuzzyRow(f *filter.FuzzyRow) *pb.Filter {
	// Without is_mask_v2, a server interprets a mask of only fixed bytes as only wildcards.
	message := &hbase2pb.FuzzyRowFilter{IsMaskV2: new(true)}
	for _, key := range f.Keys {
		message.FuzzyKeysData = append(message.FuzzyKeysData, &pb.BytesBytesPair{First: key.Key, Second: key.Mask})
	}
	return wrapFilter(message)
}

func encodeMultiRowRange(f *filter.MultiRowRange) *pb.Filter {
	message := &pb.MultiRowRangeFilter{}
	for _, r := range f.Ranges {
		message.RowRangeList = append(message.RowRangeList, &pb.RowRange{
			StartRow: convertNilToEmpty(r.Start), StartRowInclusive: &r.IncludeStart,
			StopRow: convertNilToEmpty(r.Stop), StopRowInclusive: &r.IncludeStop,
		})
	}
	return wrapFilter(message)
}
