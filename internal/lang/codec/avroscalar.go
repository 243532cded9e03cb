package codec

import (
	"cmp"
	"math/big"
	"strings"
	"time"
	"uuid"

	"github.com/twmb/avro"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// getLogicalType returns "" for a logical type that Avro ignores.
func (t *AvroType) getLogicalType() string {
	if t.node.LogicalType == "" || !t.node.OkLogicalType() {
		return ""
	}
	return t.node.LogicalType
}

// getKind returns the kind of the decoded values of t.
func (t *AvroType) getKind() value.Kind {
	switch logicalType := t.getLogicalType(); {
	case logicalType == "date", strings.Contains(logicalType, "timestamp-"):
		return value.TimeKind
	case strings.HasPrefix(logicalType, "time-"):
		return value.DurationKind
	}
	switch t.node.Type {
	case "null":
		return value.NilKind
	case "boolean":
		return value.BoolKind
	case "int", "long":
		return value.IntKind
	case "float", "double":
		return value.FloatKind
	case "array":
		return value.ListKind
	case "map", "record", "error":
		return value.MapKind
	}
	return value.TextKind
}

func (t *AvroType) appendScalar(dst []byte, v value.Value, zone *time.Location) ([]byte, error) {
	native, err := t.convertToAvro(v, zone)
	if err != nil {
		return dst, err
	}
	return t.scalar.AppendEncode(dst, native)
}

// convertToAvro returns the Go value that the library expects for the scalar type t.
func (t *AvroType) convertToAvro(v value.Value, zone *time.Location) (any, error) {
	switch kind, logicalType := t.getKind(), t.getLogicalType(); {
	case kind == value.NilKind && !v.IsNil():
		return nil, v.NewTypeError("nil")
	case kind == value.NilKind:
		return nil, nil
	case kind == value.BoolKind:
		return v.ToBool()
	case kind == value.TimeKind && v.GetKind() != value.IntKind:
		return v.ToTime(zone)
	case kind == value.DurationKind && v.GetKind() != value.IntKind:
		return v.ToDuration()
	case t.node.Type == "int":
		n, err := v.ToInt()
		return int32(n), cmp.Or(err, CheckSignedWidth(n, 4))
	case t.node.Type == "long":
		return v.ToInt()
	case t.node.Type == "float":
		return convertToFloat32(v)
	case t.node.Type == "double":
		return v.ToFloat()
	case strings.HasSuffix(logicalType, "decimal"): // the library would store other text as the unscaled bytes
		if _, err := v.ToFloat(); err != nil {
			return nil, err
		}
		return v.ToText()
	case t.node.Type == "string", t.node.Type == "enum", logicalType == "uuid":
		return convertToUTF8(v)
	}
	text, err := v.ToText()
	return value.NewText(text).GetBytes(), err
}

func (t *AvroType) convertFromAvro(native any, zone *time.Location) value.Value {
	switch typed := native.(type) {
	case float32:
		return value.NewFloat(float64(typed))
	case *big.Rat:
		scale, _ := typed.FloatPrec()
		return value.NewText(typed.FloatString(max(scale, t.node.Scale)))
	case [16]byte:
		return value.NewText(uuid.UUID(typed).String())
	case avro.Duration:
		encoded := typed.Bytes()
		return value.NewBytes(encoded[:])
	case time.Time:
		if strings.HasPrefix(t.node.LogicalType, "timestamp-") {
			return value.NewTime(typed.In(zone))
		}
		// A date or a local timestamp has no zone.
		return value.NewTime(time.Date(typed.Year(), typed.Month(), typed.Day(), typed.Hour(), typed.Minute(), typed.Second(), typed.Nanosecond(), zone))
	}
	return value.FromNative(native)
}
