package protocol

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// Fields of Condition.
const (
	conditionRow        = 1
	conditionFamily     = 2
	conditionQualifier  = 3
	conditionOperator   = 4
	conditionComparator = 5
	conditionTimeRange  = 6
	conditionFilter     = 7
)

var checkOperators = []hbase.CheckOperator{
	pb.CompareType_LESS: hbase.CheckLess, pb.CompareType_LESS_OR_EQUAL: hbase.CheckLessOrEqual,
	pb.CompareType_EQUAL: hbase.CheckEqual, pb.CompareType_NOT_EQUAL: hbase.CheckNotEqual,
	pb.CompareType_GREATER_OR_EQUAL: hbase.CheckGreaterOrEqual, pb.CompareType_GREATER: hbase.CheckGreater,
}

// DecodeCheckOperator converts a value of RPC's CompareType or of Thrift's TCompareOperator. It
// returns false for NO_OP and for an unknown value.
func DecodeCheckOperator(compareType uint64) (operator hbase.CheckOperator, isValid bool) {
	if compareType >= uint64(len(checkOperators)) {
		return 0, false
	}
	return checkOperators[compareType], true
}

func appendCondition(m protofield.Message, field protofield.Number, row []byte, check *hbase.Check) protofield.Message {
	m, offset := m.BeginNested(field)
	m = m.AppendBytes(conditionRow, row)
	if check.TimeRange != nil {
		m = appendTimeRange(m, conditionTimeRange, *check.TimeRange)
	}
	if check.Filter != nil {
		return m.AppendBytes(conditionFilter, EncodeFilter(check.Filter)).EndNested(offset)
	}
	return m.AppendBytes(conditionFamily, check.Family).AppendBytes(conditionQualifier, check.Qualifier).
		AppendUint(conditionOperator, uint64(slices.Index(checkOperators, check.Operator))).
		AppendBytes(conditionComparator, pb.MustMarshal(encodeComparator(&filter.Comparison{Operand: check.Value}))).EndNested(offset)
}

func (d *decoder) decodeCondition(message []byte) (_ *hbase.Check, row []byte) {
	var check hbase.Check
	var comparator []byte
	var compareType uint64
	for field := range d.IterateFields(message) {
		switch field.Number {
		case conditionRow:
			row = field.Bytes
		case conditionFamily:
			check.Family = field.Bytes
		case conditionQualifier:
			check.Qualifier = field.Bytes
		case conditionOperator:
			compareType = field.Uint
		case conditionComparator:
			comparator = field.Bytes
		case conditionTimeRange:
			check.TimeRange = d.decodeOptionalTimeRange(field.Bytes)
		case conditionFilter:
			check.Filter = d.decodeFilter(field.Bytes)
		default:
			d.checkUnhandledField("Condition", field, fieldRule{8, "queryMetricsEnabled", rejectNonZero})
		}
	}
	if check.Filter != nil {
		return &hbase.Check{Filter: check.Filter, TimeRange: check.TimeRange}, row // HBase ignores the other fields too
	}
	operator, isValid := DecodeCheckOperator(compareType)
	d.requireSupported(isValid, "the operator NO_OP in Condition.compare_type")
	// HBase 2.6 takes only the comparator's value, and compares it as a BinaryComparator does.
	comparison := pb.CompareFilter{CompareOp: new(pb.CompareType_EQUAL), Comparator: &pb.Comparator{}}
	d.unmarshalStrictly(comparator, comparison.Comparator)
	check.Operator, check.Value = operator, d.decodeComparison(&comparison).Operand
	return &check, row
}

// decodeOptionalTimeRange returns nil for hbase.AllTime.
func (d *decoder) decodeOptionalTimeRange(message []byte) *hbase.TimeRange {
	if timeRange := d.decodeTimeRange(message); timeRange != hbase.AllTime {
		return new(timeRange)
	}
	return nil
}

func checkConditionRow(row []byte, mutation *hbase.Mutation) error {
	if bytes.Equal(row, mutation.Row) {
		return nil
	}
	message := fmt.Sprintf("The row of the action <%s> doesn't match the original one <%s>", escape.FormatBinary(mutation.Row), escape.FormatBinary(row))
	return &hbase.RequestError{Class: hbase.DoNotRetry, Message: message}
}
