package protocol

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/hbase/filter/javaregex"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
)

// The comparators that gohbase has no message for. BigDecimalComparator has the fields of BinaryComparator.
const (
	bigDecimalClass      = javaFilterPackage + "BigDecimalComparator"
	binaryComponentClass = javaFilterPackage + "BinaryComponentComparator"

	binaryComponentValue  = 1
	binaryComponentOffset = 2
)

// Flags of java.util.regex.Pattern.
const (
	javaCaseInsensitive = 2
	javaLiteral         = 16
	javaDotAll          = 32
)

// inlineFlags has the letters of the flags other than javaLiteral and javaDotAll.
var inlineFlags = map[int32]string{1: "d", javaCaseInsensitive: "i", 4: "x", 8: "m", 64: "u", 128: "c", 256: "U"}

const regexEngine = "JAVA"

var regexCharsets = map[filter.Comparator]string{filter.Regex: "UTF-8", filter.RegexLatin1: "ISO-8859-1", filter.RegexASCII: "US-ASCII"}

var bitwiseOperators = map[filter.Comparator]pb.BitComparator_BitwiseOp{
	filter.BitAnd: pb.BitComparator_AND, filter.BitOr: pb.BitComparator_OR, filter.BitXor: pb.BitComparator_XOR,
}

func encodeComparison(c *filter.Comparison) *pb.CompareFilter {
	if c == nil {
		return &pb.CompareFilter{CompareOp: new(pb.CompareType_NO_OP)}
	}
	return &pb.CompareFilter{CompareOp: new(pb.CompareType(c.Operator)), Comparator: encodeComparator(c)}
}

// encodeComparator ignores c.Operator.
func encodeComparator(c *filter.Comparison) *pb.Comparator {
	var message proto.Message
	value := &pb.ByteArrayComparable{Value: convertNilToEmpty(c.Operand)}
	switch c.Comparator {
	case filter.Binary:
		message = &pb.BinaryComparator{Comparable: value}
	case filter.BinaryPrefix:
		message = &pb.BinaryPrefixComparator{Comparable: value}
	case filter.Long:
		message = &pb.LongComparator{Comparable: value}
	case filter.Substring:
		message = &pb.SubstringComparator{Substr: new(string(c.Operand))}
	case filter.Regex, filter.RegexLatin1, filter.RegexASCII:
		message = encodeRegex(c.Operand, javaDotAll, regexCharsets[c.Comparator])
	case filter.RegexNoCase:
		message = encodeRegex(c.Operand, javaDotAll|javaCaseInsensitive, regexCharsets[filter.Regex])
	case filter.BitAnd, filter.BitOr, filter.BitXor:
		message = &pb.BitComparator{Comparable: value, BitwiseOp: new(bitwiseOperators[c.Comparator])}
	case filter.Null:
		message = &pb.NullComparator{}
	case filter.BigDecimal:
		return &pb.Comparator{Name: new(bigDecimalClass), SerializedComparator: pb.MustMarshal(&pb.BinaryComparator{Comparable: value})}
	case filter.BinaryComponent:
		serialized := protofield.Message(nil).AppendBytes(binaryComponentValue, c.Operand).AppendUint(binaryComponentOffset, uint64(c.Offset))
		return &pb.Comparator{Name: new(binaryComponentClass), SerializedComparator: serialized}
	}
	return &pb.Comparator{Name: getClassName(message), SerializedComparator: pb.MustMarshal(message)}
}

func encodeRegex(pattern []byte, flags int32, charset string) proto.Message {
	return &pb.RegexStringComparator{Pattern: new(string(pattern)), PatternFlags: &flags, Charset: &charset, Engine: new(regexEngine)}
}

type comparisonMessage interface {
	GetCompareOp() pb.CompareType
	GetComparator() *pb.Comparator
}

func (d *decoder) decodeComparison(m comparisonMessage) (comparison filter.Comparison) {
	operator := filter.Operator(m.GetCompareOp())
	d.requireSupported(filter.Less <= operator && operator <= filter.NoOp, "the compare operator "+m.GetCompareOp().String())
	if m.GetComparator() != nil {
		comparison = d.decodeComparatorClass(m.GetComparator())
	} else {
		d.requireSupported(operator == filter.NoOp, "a comparison without a comparator")
	}
	comparison.Operator = operator
	return comparison
}

func (d *decoder) decodeComparatorClass(envelope *pb.Comparator) filter.Comparison {
	switch envelope.GetName() {
	case bigDecimalClass:
		var m pb.BinaryComparator
		d.unmarshalStrictly(envelope.GetSerializedComparator(), &m)
		_, isValid := filter.DecodeDecimal(m.GetComparable().GetValue())
		d.Require(isValid, "the operand of a BigDecimalComparator must have at least 5 bytes")
		return filter.Comparison{Comparator: filter.BigDecimal, Operand: m.GetComparable().GetValue()}
	case binaryComponentClass:
		return d.decodeBinaryComponent(envelope.GetSerializedComparator())
	}
	switch m := d.unmarshalClass(envelope.GetName(), envelope.GetSerializedComparator()).(type) {
	case *pb.BinaryComparator:
		return filter.Comparison{Comparator: filter.Binary, Operand: m.Comparable.Value}
	case *pb.BinaryPrefixComparator:
		return filter.Comparison{Comparator: filter.BinaryPrefix, Operand: m.Comparable.Value}
	case *pb.LongComparator:
		d.Require(len(m.Comparable.Value) == 8, "the operand of a LongComparator must have 8 bytes")
		return filter.Comparison{Comparator: filter.Long, Operand: m.Comparable.Value}
	case *pb.SubstringComparator:
		return filter.Comparison{Comparator: filter.Substring, Operand: []byte(m.GetSubstr())}
	case *pb.RegexStringComparator:
		return d.decodeRegex(m)
	case *pb.NullComparator:
		return filter.Comparison{Comparator: filter.Null}
	case *pb.BitComparator:
		kind, found := findComparator(bitwiseOperators, m.GetBitwiseOp())
		d.Require(found, "BitComparator.bitwise_op is unknown")
		return filter.Comparison{Comparator: kind, Operand: m.Comparable.Value}
	}
	d.requireSupported(false, "the comparator "+envelope.GetName())
	return filter.Comparison{}
}

func findComparator[T comparable](encodings map[filter.Comparator]T, encoding T) (filter.Comparator, bool) {
	for kind, candidate := range encodings {
		if candidate == encoding {
			return kind, true
		}
	}
	return 0, false
}

func (d *decoder) decodeBinaryComponent(message []byte) filter.Comparison {
	comparison := filter.Comparison{Comparator: filter.BinaryComponent}
	for field := range d.IterateFields(message) {
		switch field.Number {
		case binaryComponentValue:
			comparison.Operand = field.Bytes
		case binaryComponentOffset:
			d.requireSupported(field.Uint <= math.MaxInt32, "a negative BinaryComponentComparator.offset")
			comparison.Offset = int32(field.Uint)
		default:
			d.checkUnhandledField("BinaryComponentComparator", field)
		}
	}
	return comparison
}

// decodeRegex rewrites flags that no filter.Comparator implies as inline flags of the pattern.
func (d *decoder) decodeRegex(m *pb.RegexStringComparator) filter.Comparison {
	d.requireSupported(m.Engine == nil || *m.Engine == regexEngine, "RegexStringComparator.engine "+m.GetEngine())
	kind, found := findComparator(regexCharsets, cmp.Or(strings.ToUpper(m.GetCharset()), regexCharsets[filter.Regex]))
	d.requireSupported(found, "RegexStringComparator.charset "+m.GetCharset())
	pattern, flags := m.GetPattern(), m.GetPatternFlags()
	if kind == filter.Regex && flags&javaCaseInsensitive != 0 {
		kind, flags = filter.RegexNoCase, flags&^javaCaseInsensitive
	}
	if flags&javaLiteral != 0 {
		pattern = `\Q` + strings.ReplaceAll(pattern, `\E`, `\E\\E\Q`) + `\E`
	}
	letters, unknownFlags := "", flags&^(javaLiteral|javaDotAll)
	for _, flag := range slices.Sorted(maps.Keys(inlineFlags)) {
		if flags&flag != 0 {
			letters, unknownFlags = letters+inlineFlags[flag], unknownFlags&^flag
		}
	}
	d.requireSupported(unknownFlags == 0, fmt.Sprintf("RegexStringComparator.pattern_flags %d", m.GetPatternFlags()))
	if flags&javaDotAll == 0 {
		letters += "-s"
	}
	if letters != "" {
		pattern = "(?" + letters + ")" + pattern
	}
	if err := javaregex.ValidatePattern(pattern); err != nil {
		d.requireSupported(false, fmt.Sprintf("the invalid regular expression %.200q (%v)", m.GetPattern(), err))
	}
	return filter.Comparison{Comparator: kind, Operand: []byte(pattern)}
}
