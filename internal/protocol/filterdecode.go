package protocol

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
)

// maxFilterDepth bounds recursion. Each nested filter is serialized separately, so protobuf's own limit does not apply.
const maxFilterDepth = 100

// DecodeFilter validates and decodes a serialized Filter message.
func DecodeFilter(data []byte) (filter.Filter, error) {
	var d decoder
	node := d.decodeFilter(data)
	if d.Err() != nil {
		return nil, d.Err()
	}
	return node, nil
}

func (d *decoder) decodeFilter(data []byte) filter.Filter {
	var envelope pb.Filter
	d.unmarshalStrictly(data, &envelope)
	return d.decodeFilterNode(&envelope, 1)
}

// unmarshalStrictly rejects unknown fields at any depth of message.
func (d *decoder) unmarshalStrictly(data []byte, message proto.Message) {
	d.RecordError(UnmarshalMessage(data, message))
	d.RecordError(protorange.Range(message.ProtoReflect(), func(path protopath.Values) error {
		nested, isMessage := path.Index(-1).Value.Interface().(protoreflect.Message)
		if !isMessage || len(nested.GetUnknown()) == 0 {
			return nil
		}
		number, _, _ := protowire.ConsumeTag(nested.GetUnknown())
		return newUnsupportedError(fmt.Sprintf("field %d of %s", number, nested.Descriptor().Name()))
	}))
}

// unmarshalClass decodes the message of a Java filter or comparator class. It returns nil if the class
// has no message type, or if the decoder has an error.
func (d *decoder) unmarshalClass(class string, data []byte) proto.Message {
	name, isBuiltIn := strings.CutPrefix(class, javaFilterPackage)
	messageType, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName("hbrun.hbase2." + name))
	if err != nil {
		messageType, err = protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName("pb." + name))
	}
	if !isBuiltIn || err != nil || d.Err() != nil {
		return nil
	}
	message := messageType.New().Interface()
	d.unmarshalStrictly(data, message)
	if d.Err() != nil {
		return nil
	}
	return message
}

func (d *decoder) decodeFilterNode(envelope *pb.Filter, depth int) filter.Filter {
	d.requireSupported(depth <= maxFilterDepth, fmt.Sprintf("filters nested deeper than %d levels", maxFilterDepth))
	message := d.unmarshalClass(envelope.GetName(), envelope.GetSerializedFilter())
	switch m := message.(type) {
	case *pb.FilterList:
		return d.decodeFilterList(m, depth)
	case *pb.SkipFilter:
		return &filter.Skip{Filter: d.decodeFilterNode(m.Filter, depth+1)}
	case *pb.WhileMatchFilter:
		return &filter.While{Filter: d.decodeFilterNode(m.Filter, depth+1)}
	}
	leaf := d.decodeLeafFilter(message)
	d.requireSupported(leaf != nil, "the filter "+envelope.GetName())
	if d.Err() != nil {
		return nil
	}
	switch leaf.(type) {
	case *filter.MultipleColumnPrefix, *filter.FirstKeyValueMatchingQualifiers, *filter.Timestamps, *filter.FuzzyRow,
		*filter.MultiRowRange, *filter.ColumnCountGet, *filter.ColumnPagination, *filter.Page:
		return d.normalizeFilter(leaf)
	}
	return leaf
}

// normalizeFilter lets the parser establish the invariants of a node: it sorts lists, merges ranges
// and rejects the arguments that the Java constructor rejects.
func (d *decoder) normalizeFilter(leaf filter.Filter) filter.Filter {
	normalized, err := filter.ParseFilter(leaf.String())
	if err != nil {
		d.RecordError(newUnsupportedError(fmt.Sprintf("the filter %.200q (%v)", leaf, err)))
	}
	return normalized
}

func (d *decoder) decodeFilterList(list *pb.FilterList, depth int) filter.Filter {
	var members []filter.Filter
	for _, member := range list.Filters {
		members = append(members, d.decodeFilterNode(member, depth+1))
	}
	if list.GetOperator() == pb.FilterList_MUST_PASS_ONE {
		return &filter.Or{Filters: members}
	}
	d.Require(list.GetOperator() == pb.FilterList_MUST_PASS_ALL, "FilterList.operator is unknown")
	return &filter.And{Filters: members}
}

// decodeLeafFilter returns nil for an unsupported message type.
func (d *decoder) decodeLeafFilter(message proto.Message) filter.Filter {
	switch m := message.(type) {
	case *pb.KeyOnlyFilter:
		return &filter.KeyOnly{LengthAsValue: m.GetLenAsVal()}
	case *pb.FirstKeyOnlyFilter:
		return &filter.FirstKeyOnly{}
	case *pb.FirstKeyValueMatchingQualifiersFilter:
		return &filter.FirstKeyValueMatchingQualifiers{Qualifiers: m.Qualifiers}
	case *pb.RandomRowFilter:
		return &filter.RandomRow{Chance: m.GetChance()}
	case *pb.FilterAllFilter:
		return &filter.ExcludeAll{}
	case *pb.PrefixFilter:
		d.requireSupported(m.Prefix != nil, "a null PrefixFilter.prefix")
		return &filter.Prefix{Prefix: m.Prefix}
	case *pb.ColumnPrefixFilter:
		return &filter.ColumnPrefix{Prefix: m.Prefix}
	case *pb.MultipleColumnPrefixFilter:
		return &filter.MultipleColumnPrefix{Prefixes: m.SortedPrefixes}
	case *pb.ColumnCountGetFilter:
		return &filter.ColumnCountGet{Limit: m.GetLimit()}
	case *pb.PageFilter:
		return &filter.Page{Size: m.GetPageSize()}
	case *pb.ColumnPaginationFilter:
		return &filter.ColumnPagination{Limit: m.GetLimit(), Offset: m.GetOffset(), Start: m.ColumnOffset, HasStart: m.ColumnOffset != nil}
	case *pb.InclusiveStopFilter:
		d.requireSupported(m.StopRowKey != nil, "a null InclusiveStopFilter.stop_row_key")
		return &filter.InclusiveStop{Stop: m.StopRowKey}
	case *pb.TimestampsFilter:
		return &filter.Timestamps{Timestamps: m.Timestamps, CanHint: m.GetCanHint()}
	case *pb.RowFilter:
		return &filter.Row{Comparison: d.decodeComparison(m.CompareFilter)}
	case *pb.FamilyFilter:
		return &filter.Family{Comparison: d.decodeComparison(m.CompareFilter)}
	case *pb.QualifierFilter:
		return &filter.Qualifier{Comparison: d.decodeComparison(m.CompareFilter)}
	case *pb.ValueFilter:
		return &filter.Value{Comparison: d.decodeComparison(m.CompareFilter)}
	case *pb.ColumnRangeFilter:
		return &filter.ColumnRange{
			Start: m.MinColumn, IncludeStart: m.GetMinColumnInclusive(), HasEmptyStart: m.MinColumn != nil && len(m.MinColumn) == 0,
			Stop: m.MaxColumn, IncludeStop: m.GetMaxColumnInclusive(), HasEmptyStop: m.MaxColumn != nil && len(m.MaxColumn) == 0,
		}
	case *pb.SingleColumnValueFilter:
		return new(d.decodeSingleColumnValue(m))
	case *pb.SingleColumnValueExcludeFilter:
		return &filter.SingleColumnValueExclude{SingleColumnValue: d.decodeSingleColumnValue(m.SingleColumnValueFilter)}
	case *pb.DependentColumnFilter:
		node := &filter.DependentColumn{Family: m.ColumnFamily, Qualifier: m.ColumnQualifier, DropColumn: m.GetDropDependentColumn()}
		if m.CompareFilter.Comparator != nil { // without a comparator, HBase ignores the operator
			node.Comparison = new(d.decodeComparison(m.CompareFilter))
		}
		return node
	case *hbase2pb.ColumnValueFilter:
		return &filter.ColumnValue{Family: m.Family, Qualifier: m.Qualifier, Comparison: d.decodeComparison(m)}
	case *hbase2pb.FuzzyRowFilter:
		return d.decodeFuzzyRow(m)
	case *pb.MultiRowRangeFilter:
		node := &filter.MultiRowRange{}
		for _, r := range m.RowRangeList {
			node.Ranges = append(node.Ranges, filter.Range{
				Start: r.StartRow, IncludeStart: r.GetStartRowInclusive(), Stop: r.StopRow, IncludeStop: r.GetStopRowInclusive(),
			})
		}
		return node
	}
	return nil
}

func (d *decoder) decodeSingleColumnValue(m *pb.SingleColumnValueFilter) filter.SingleColumnValue {
	return filter.SingleColumnValue{
		Family: m.ColumnFamily, Qualifier: m.ColumnQualifier, Comparison: d.decodeComparison(m),
		FilterIfMissing: m.GetFilterIfMissing(), LatestVersionOnly: m.GetLatestVersionOnly(),
	}
}

// decodeFuzzyRow accepts masks of 0 (fixed) and 1 (wildcard), and the preprocessed masks that Java
// sends: 0xFF (fixed) and a wildcard of 2 or, if is_mask_v2 is not true, 0. Clients before 2.4.9 send 2
// without is_mask_v2, which works because they also clear that byte of the key.
func (d *decoder) decodeFuzzyRow(m *hbase2pb.FuzzyRowFilter) filter.Filter {
	const fixed, wildcardV2 = 0xFF, 2
	wildcard := byte(0)
	if m.GetIsMaskV2() {
		wildcard = wildcardV2
	}
	node := &filter.FuzzyRow{}
	for _, pair := range m.FuzzyKeysData {
		key, mask := pair.First, pair.Second
		isPreprocessed := !slices.ContainsFunc(mask, func(b byte) bool { return b != fixed && b != wildcard })
		for i, b := range mask[:min(len(key), len(mask))] {
			switch {
			case b == fixed, b == 0 && !isPreprocessed:
				mask[i] = 0
			case b == wildcard, b == 1, b == wildcardV2 && key[i] == 0:
				mask[i] = 1
			default:
				d.requireSupported(false, fmt.Sprintf(`the byte \x%02X in a FuzzyRowFilter mask`, b))
			}
		}
		node.Keys = append(node.Keys, filter.FuzzyKey{Key: key, Mask: mask})
	}
	return node
}
