package value

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"
)

// ToNative converts v to a Go value for library calls. A mapping remains a Value, which preserves its key order.
func (v Value) ToNative() any {
	switch v.kind {
	case NilKind:
		return nil
	case BoolKind:
		return v.GetBool()
	case IntKind:
		return int(v.number)
	case FloatKind:
		return v.GetFloat()
	case TextKind:
		return v.GetText()
	case TimeKind:
		return v.GetTime()
	case DurationKind:
		return v.GetDuration()
	case ListKind:
		items := make([]any, v.GetLength())
		for i := range items {
			items[i] = v.GetItem(i).ToNative()
		}
		return items
	case OpaqueKind:
		return v.GetOpaque()
	}
	return v
}

// FromNative converts the result of a library call to a Value.
func FromNative(native any) Value {
	switch typed := native.(type) {
	case nil:
		return Nil
	case Value:
		return typed
	case string:
		return NewText(typed)
	case []byte:
		return NewText(string(typed))
	case time.Time:
		return NewTime(typed)
	case time.Duration:
		return NewDuration(typed)
	case *time.Location:
		return NewOpaque(typed)
	}
	return convertReflectValue(reflect.ValueOf(native))
}

func convertReflectValue(native reflect.Value) Value {
	var fields MapBuilder
	switch kind := native.Kind(); {
	case kind == reflect.Bool:
		return NewBool(native.Bool())
	case kind == reflect.String:
		return NewText(native.String())
	case native.CanInt():
		return NewInt(native.Int())
	case native.CanUint():
		return NewInt(int64(native.Uint() & math.MaxInt64))
	case kind == reflect.Float32:
		// Converting through the shortest decimal form keeps 0.1 from becoming 0.10000000149011612.
		f, _ := strconv.ParseFloat(strconv.FormatFloat(native.Float(), 'g', -1, 32), 64)
		return NewFloat(f)
	case native.CanFloat():
		return NewFloat(native.Float())
	case kind == reflect.Pointer && !native.IsNil():
		return FromNative(native.Elem().Interface())
	case kind == reflect.Slice || kind == reflect.Array:
		items := make([]Value, native.Len())
		for i := range items {
			items[i] = FromNative(native.Index(i).Interface())
		}
		return NewList(items)
	case kind == reflect.Map:
		members := map[string]Value{}
		for key, member := range native.Seq2() {
			members[key.String()] = FromNative(member.Interface())
		}
		for _, name := range slices.Sorted(maps.Keys(members)) {
			fields.SetValue(name, members[name])
		}
		return fields.BuildValue()
	case kind == reflect.Struct:
		for field, member := range native.Fields() {
			if name := field.Tag.Get("json"); name != "" {
				fields.SetValue(name, FromNative(member.Interface()))
			}
		}
		return fields.BuildValue()
	}
	return Nil
}
