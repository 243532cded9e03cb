package codec

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/avro"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// An AvroType is a compiled Avro schema. It is safe for concurrent use.
//
// The library parses the schema and encodes scalars. Containers are traversed here, because the library represents
// them as Go maps, whose random order would make the encoding of an Avro map differ between calls.
type AvroType struct {
	node *avro.SchemaNode
	// children are the fields of a record, the branches of a union, or the one item type of an array or a map.
	children []*AvroType
	shape    *value.Shape // of a record
	scalar   *avro.Schema
}

// ReadAvroSchema compiles an .avsc file.
func ReadAvroSchema(path string) (*AvroType, error) {
	text, err := readSchemaFile(path)
	if err != nil {
		return nil, err
	}
	schema, err := avro.Parse(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return compileAvroType(schema.Root(), map[string]*AvroType{})
}

func compileAvroType(node *avro.SchemaNode, records map[string]*AvroType) (*AvroType, error) {
	t := &AvroType{node: node}
	var children []*avro.SchemaNode
	switch node.Type {
	case "record", "error":
		fullName := node.Namespace + "." + node.Name
		if compiled := records[fullName]; compiled != nil {
			return compiled, nil
		}
		records[fullName], t.shape = t, value.NewShape()
		for i, field := range node.Fields {
			children, t.shape.Names = append(children, &node.Fields[i].Type), append(t.shape.Names, field.Name)
		}
	case "array", "map":
		children = append(children, cmp.Or(node.Items, node.Values))
	case "union":
		for i := range node.Branches {
			children = append(children, &node.Branches[i])
		}
	default: // a scalar, or the name of a type
		schema, err := node.Schema()
		if err != nil {
			return nil, err
		}
		t.node, t.scalar = schema.Root(), schema
		if t.node.Type == "record" || t.node.Type == "error" {
			return compileAvroType(t.node, records)
		}
	}
	for _, child := range children {
		compiled, err := compileAvroType(child, records)
		if err != nil {
			return nil, err
		}
		t.children = append(t.children, compiled)
	}
	return t, nil
}

// AppendValue appends Avro's binary encoding of v, without a header. A map keeps the order of its keys. A time in
// text without an offset is in zone.
func (t *AvroType) AppendValue(dst []byte, v value.Value, zone *time.Location) ([]byte, error) {
	switch kind := v.GetKind(); {
	case len(dst) > value.MaxTextLength:
		return dst, value.ErrTextTooLong
	case t.scalar != nil:
		return t.appendScalar(dst, v, zone)
	case t.node.Type == "union":
		return t.appendUnion(dst, v, zone)
	case t.node.Type == "array" && kind != value.ListKind:
		return dst, v.NewTypeError("a list")
	case t.node.Type == "array":
		return t.appendItems(dst, nil, v.GetItems(), zone)
	case kind != value.MapKind:
		return dst, v.NewTypeError("a mapping")
	case t.node.Type == "map":
		return t.appendItems(dst, v.GetMap().GetNames(), v.GetMap().GetValues(), zone)
	}
	return t.appendRecord(dst, v.GetMap(), zone)
}

// appendItems appends an array, or a map if keys is not nil.
func (t *AvroType) appendItems(dst []byte, keys []string, items []value.Value, zone *time.Location) (_ []byte, err error) {
	if len(items) > 0 {
		dst = binary.AppendVarint(dst, int64(len(items)))
	}
	for i, item := range items {
		if keys != nil {
			dst = append(binary.AppendVarint(dst, int64(len(keys[i]))), keys[i]...)
		}
		dst, err = t.children[0].AppendValue(dst, item, zone)
		if err != nil {
			return dst, fmt.Errorf("item %d: %w", i, err)
		}
	}
	return append(dst, 0), nil
}

// checkFields returns an error if fields has a name that the record does not have, or omits a required field.
func (t *AvroType) checkFields(fields *value.Map) error {
	for _, name := range fields.GetNames() {
		if t.shape.FindIndex(name) < 0 {
			return newUnknownNameError(t.node.Name, "field", name, t.shape.Names)
		}
	}
	for _, field := range t.node.Fields {
		if _, isSet := fields.LookupValue(field.Name); !isSet && !field.HasDefault {
			return fmt.Errorf("%s needs the field %q, which has no default", t.node.Name, field.Name)
		}
	}
	return nil
}

func (t *AvroType) appendRecord(dst []byte, fields *value.Map, zone *time.Location) (_ []byte, err error) {
	if err := t.checkFields(fields); err != nil {
		return dst, err
	}
	for i, name := range t.shape.Names {
		switch v, isSet := fields.LookupValue(name); {
		case isSet:
			dst, err = t.children[i].AppendValue(dst, v, zone)
		case t.children[i].scalar != nil: // the default of a logical type is in its stored form
			dst, err = t.children[i].scalar.AppendEncode(dst, t.node.Fields[i].Default)
		default:
			dst, err = t.children[i].AppendValue(dst, value.FromNative(t.node.Fields[i].Default), zone)
		}
		if err != nil {
			return dst, fmt.Errorf("%s: %w", name, err)
		}
	}
	return dst, nil
}

// appendUnion uses the first branch of v's own kind that accepts v, or else the first to which v can be converted.
func (t *AvroType) appendUnion(dst []byte, v value.Value, zone *time.Location) ([]byte, error) {
	var branchErr error
	for _, isSameKind := range []bool{true, false} {
		for i, branch := range t.children {
			if (branch.getKind() == v.GetKind()) != isSameKind || !isSameKind && branch.getKind() == value.NilKind {
				continue
			}
			if isSameKind && branch.shape != nil {
				if err := branch.checkFields(v.GetMap()); err != nil {
					branchErr = cmp.Or(branchErr, err)
					continue
				}
			}
			// A container is not retried with another branch, which could take exponential time.
			encoded, err := branch.AppendValue(binary.AppendVarint(dst, int64(i)), v, zone)
			if err == nil || isSameKind && branch.scalar == nil {
				return encoded, err
			}
			branchErr = cmp.Or(branchErr, err)
		}
	}
	return dst, cmp.Or(branchErr, v.NewTypeError("a value of one of the union's types"))
}

// maxAvroValues limits the size of a decoded value, which the input's length does not, because a null has no bytes.
const maxAvroValues = 1_000_000

type avroDecoder struct {
	rest       []byte
	zone       *time.Location
	valueCount int
}

// DecodeValue is the inverse of AppendValue.
func (t *AvroType) DecodeValue(src []byte, zone *time.Location) (v value.Value, length int, err error) {
	d := avroDecoder{rest: src, zone: zone}
	v, err = d.decodeValue(t, 0)
	return v, len(src) - len(d.rest), err
}

func (d *avroDecoder) decodeLong() (int64, error) {
	n, length, err := DecodeVarint(d.rest)
	d.rest = d.rest[length:]
	return DecodeZigzag(n), err
}

func (d *avroDecoder) decodeValue(t *AvroType, depth int) (v value.Value, err error) {
	d.valueCount++
	switch {
	case d.valueCount > maxAvroValues:
		return v, fmt.Errorf("it has more than the limit of %d values", maxAvroValues)
	case depth > value.MaxDepth:
		return v, fmt.Errorf("it nests deeper than the limit of %d levels", value.MaxDepth)
	case t.scalar != nil:
		return d.decodeScalar(t)
	case t.node.Type == "union":
		index, err := d.decodeLong()
		if err != nil || uint64(index) >= uint64(len(t.children)) {
			return v, cmp.Or(err, fmt.Errorf("the branch index is %d in a union of %d types", index, len(t.children)))
		}
		return d.decodeValue(t.children[index], depth)
	case t.shape == nil:
		return d.decodeItems(t, depth)
	}
	fields := make([]value.Value, len(t.children))
	for i := 0; err == nil && i < len(fields); i++ {
		fields[i], err = d.decodeValue(t.children[i], depth+1)
	}
	return t.shape.NewMapping(fields...), err
}

// decodeItems decodes the blocks of an array or a map.
func (d *avroDecoder) decodeItems(t *AvroType, depth int) (value.Value, error) {
	var items []value.Value
	var entries value.MapBuilder
	isMap := t.node.Type == "map"
	for {
		count, err := d.decodeLong()
		if count < 0 { // the block's size in bytes follows
			count = -count
			_, err = d.decodeLong()
		}
		for i := int64(0); err == nil && i < count; i++ {
			var key string
			var item value.Value
			if isMap {
				key, err = d.decodeKey()
			}
			if err == nil {
				item, err = d.decodeValue(t.children[0], depth+1)
			}
			if isMap {
				entries.SetValue(key, item)
			} else {
				items = append(items, item)
			}
		}
		switch {
		case err != nil:
			return value.Nil, err
		case count == 0 && isMap:
			return entries.BuildValue(), nil
		case count == 0:
			return value.NewList(slices.Clip(items)), nil
		}
	}
}

func (d *avroDecoder) decodeKey() (string, error) {
	length, err := d.decodeLong()
	if err != nil || uint64(length) > uint64(len(d.rest)) {
		return "", cmp.Or(err, ErrTruncated)
	}
	key := string(d.rest[:length])
	d.rest = d.rest[length:]
	return key, nil
}

func (d *avroDecoder) decodeScalar(t *AvroType) (value.Value, error) {
	var native any
	rest, err := t.scalar.Decode(d.rest, &native)
	if _, isShort := errors.AsType[*avro.ShortBufferError](err); isShort {
		return value.Nil, ErrTruncated
	} else if err != nil {
		return value.Nil, err
	}
	d.rest = rest
	return t.convertFromAvro(native, d.zone), nil
}
