package codec

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// A ProtobufSchema is a compiled .proto file. It is safe for concurrent use.
type ProtobufSchema struct {
	path string
	// messages has each message by its full name, and by its name without the package.
	messages map[string]protoreflect.MessageDescriptor
	names    []string
}

// ReadProtobufSchema compiles a .proto file. It searches for imports in the file's directory, and then in each parent
// of that directory, because an import is usually relative to the root of a source tree.
func ReadProtobufSchema(path string) (*ProtobufSchema, error) {
	absolutePath, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	openFile := func(name string) (io.ReadCloser, error) {
		if name == filepath.Base(path) {
			text, err := readSchemaFile(path)
			return io.NopCloser(bytes.NewReader(text)), err
		}
		for directory := filepath.Dir(absolutePath); ; directory = filepath.Dir(directory) {
			if text, err := readSchemaFile(filepath.Join(directory, name)); !errors.Is(err, fs.ErrNotExist) {
				return io.NopCloser(bytes.NewReader(text)), err
			} else if directory == filepath.Dir(directory) {
				return nil, fmt.Errorf("the import %s is not in %s or in a parent directory", name, filepath.Dir(absolutePath))
			}
		}
	}
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{Accessor: openFile})}
	files, err := compiler.Compile(context.Background(), filepath.Base(path))
	if err != nil {
		return nil, err
	}
	schema := &ProtobufSchema{path: path, messages: map[string]protoreflect.MessageDescriptor{}}
	schema.addMessages(files[0].Messages())
	return schema, nil
}

func (s *ProtobufSchema) addMessages(messages protoreflect.MessageDescriptors) {
	for i := range messages.Len() {
		if message := messages.Get(i); !message.IsMapEntry() {
			fullName := string(message.FullName())
			name := strings.TrimPrefix(fullName, string(message.ParentFile().Package())+".")
			s.messages[fullName], s.messages[name], s.names = message, message, append(s.names, name)
			s.addMessages(message.Messages())
		}
	}
}

// FindMessage finds a message by name, with or without its package.
func (s *ProtobufSchema) FindMessage(name string) (ProtobufMessage, error) {
	descriptor, found := s.messages[name]
	if !found {
		return ProtobufMessage{}, newUnknownNameError(s.path, "message", name, s.names)
	}
	return ProtobufMessage{descriptor}, nil
}

// A ProtobufMessage is a message type.
type ProtobufMessage struct {
	descriptor protoreflect.MessageDescriptor
}

// EncodeValue encodes a mapping of field names, in which nil leaves a field unset. Like Java's deterministic
// serialization, it writes fields in the order of their numbers, and map entries in the order of their keys.
func (m ProtobufMessage) EncodeValue(fields value.Value) ([]byte, error) {
	message := dynamicpb.NewMessage(m.descriptor)
	if err := setFields(message, fields); err != nil {
		return nil, err
	}
	encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	if err != nil {
		return nil, cleanProtobufError(err)
	}
	sortFields(encoded, m.descriptor)
	return encoded, nil
}

// cleanProtobufError removes the library's prefix, whose space character differs between builds.
func cleanProtobufError(err error) error {
	return errors.New(strings.TrimSpace(strings.TrimPrefix(err.Error(), "proto:")))
}

// sortFields sorts the fields of a valid message by number, in place. Go's library writes those of a oneof last.
func sortFields(encoded []byte, descriptor protoreflect.MessageDescriptor) {
	type wireField struct {
		number protowire.Number
		bytes  []byte
	}
	var fields []wireField
	for rest := encoded; len(rest) > 0; {
		number, wireType, length := protowire.ConsumeField(rest)
		if nested := descriptor.Fields().ByNumber(number).Message(); nested != nil && wireType == protowire.BytesType {
			content, _ := protowire.ConsumeBytes(rest[protowire.SizeTag(number):])
			sortFields(content, nested)
		}
		fields, rest = append(fields, wireField{number, rest[:length]}), rest[length:]
	}
	if descriptor.Oneofs().Len() > 0 {
		slices.SortStableFunc(fields, func(a, b wireField) int { return cmp.Compare(a.number, b.number) })
		sorted := make([]byte, 0, len(encoded))
		for _, field := range fields {
			sorted = append(sorted, field.bytes...)
		}
		copy(encoded, sorted)
	}
}

// listNames returns the names in a list of field or enum value descriptors.
func listNames[D protoreflect.Descriptor](count int, getDescriptor func(int) D) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = string(getDescriptor(i).Name())
	}
	return names
}

func setFields(message protoreflect.Message, fields value.Value) error {
	if fields.GetKind() != value.MapKind {
		return fields.NewTypeError("a mapping of the fields of " + string(message.Descriptor().Name()))
	}
	descriptors := message.Descriptor().Fields()
	for i, name := range fields.GetMap().GetNames() {
		field, v := descriptors.ByName(protoreflect.Name(name)), fields.GetMap().GetValueAt(i)
		if field == nil {
			return newUnknownNameError(string(message.Descriptor().Name()), "field", name, listNames(descriptors.Len(), descriptors.Get))
		} else if v.IsNil() {
			continue
		}
		if oneof := field.ContainingOneof(); oneof != nil && message.WhichOneof(oneof) != nil {
			return fmt.Errorf("%s and %s are both set, but belong to the oneof %s", message.WhichOneof(oneof).Name(), name, oneof.Name())
		}
		if err := setField(message, field, v); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func setField(message protoreflect.Message, field protoreflect.FieldDescriptor, v value.Value) error {
	switch {
	case field.IsMap() && v.GetKind() != value.MapKind:
		return v.NewTypeError("a mapping")
	case field.IsList() && v.GetKind() != value.ListKind:
		return v.NewTypeError("a list")
	case field.IsMap():
		entries := message.Mutable(field).Map()
		for i, name := range v.GetMap().GetNames() {
			key, keyErr := convertToProtobuf(field.MapKey(), value.NewText(name))
			item, itemErr := convertToProtobuf(field.MapValue(), v.GetMap().GetValueAt(i))
			if err := cmp.Or(keyErr, itemErr); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			entries.Set(key.MapKey(), item)
		}
	case field.IsList():
		items := message.Mutable(field).List()
		for i := range v.GetLength() {
			item, err := convertToProtobuf(field, v.GetItem(i))
			if err != nil {
				return fmt.Errorf("item %d: %w", i, err)
			}
			items.Append(item)
		}
	default:
		converted, err := convertToProtobuf(field, v)
		if err != nil {
			return err
		}
		message.Set(field, converted)
	}
	return nil
}

// convertToProtobuf converts v to one value of field, or to one item if field is repeated.
func convertToProtobuf(field protoreflect.FieldDescriptor, v value.Value) (protoreflect.Value, error) {
	switch field.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		message := dynamicpb.NewMessage(field.Message())
		return protoreflect.ValueOfMessage(message), setFields(message, v)
	case protoreflect.BoolKind:
		b, err := v.ToBool()
		return protoreflect.ValueOfBool(b), err
	case protoreflect.StringKind:
		text, err := convertToUTF8(v)
		return protoreflect.ValueOfString(text), err
	case protoreflect.BytesKind:
		text, err := v.ToText()
		return protoreflect.ValueOfBytes(value.NewText(text).GetBytes()), err
	case protoreflect.FloatKind:
		f, err := convertToFloat32(v)
		return protoreflect.ValueOfFloat32(f), err
	case protoreflect.DoubleKind:
		f, err := v.ToFloat()
		return protoreflect.ValueOfFloat64(f), err
	}
	n, err := v.ToInt()
	switch field.Kind() {
	case protoreflect.EnumKind:
		return convertToEnum(field.Enum(), v)
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return protoreflect.ValueOfInt32(int32(n)), cmp.Or(err, CheckSignedWidth(n, 4))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		if err == nil && uint64(n) > math.MaxUint32 {
			err = fmt.Errorf("%d does not fit: the range is 0 to %d", n, uint32(math.MaxUint32))
		}
		return protoreflect.ValueOfUint32(uint32(n)), err
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind: // as in Java, the highest bit is the sign
		return protoreflect.ValueOfUint64(uint64(n)), err
	}
	return protoreflect.ValueOfInt64(n), err
}

func convertToEnum(enum protoreflect.EnumDescriptor, v value.Value) (protoreflect.Value, error) {
	members := enum.Values()
	n, err := v.ToInt()
	if err == nil && CheckSignedWidth(n, 4) == nil && (!enum.IsClosed() || members.ByNumber(protoreflect.EnumNumber(n)) != nil) {
		return protoreflect.ValueOfEnum(protoreflect.EnumNumber(n)), nil
	}
	name, err := v.ToText()
	if member := members.ByName(protoreflect.Name(name)); member != nil {
		return protoreflect.ValueOfEnum(member.Number()), nil
	}
	return protoreflect.Value{}, cmp.Or(err, newUnknownNameError(string(enum.Name()), "value", name, listNames(members.Len(), members.Get)))
}

// DecodeValue returns a mapping of all fields. An unset field is nil if the format distinguishes that from the
// default value. A field that the schema does not declare is an error, because most bytes parse as some message.
func (m ProtobufMessage) DecodeValue(encoded []byte) (value.Value, error) {
	message := dynamicpb.NewMessage(m.descriptor)
	if err := (proto.UnmarshalOptions{RecursionLimit: value.MaxDepth}).Unmarshal(encoded, message); err != nil {
		return value.Nil, cleanProtobufError(err)
	}
	var converter protobufConverter
	return converter.convertMessage(message), converter.err
}

// A protobufConverter converts decoded messages to values, and retains the first error.
type protobufConverter struct{ err error }

func (c *protobufConverter) convertMessage(message protoreflect.Message) value.Value {
	if unknown := message.GetUnknown(); len(unknown) > 0 && c.err == nil {
		number, wireType, _ := protowire.ConsumeTag(unknown)
		c.err = fmt.Errorf("%s has no field with the number %d and the wire type %d", message.Descriptor().Name(), number, wireType)
	}
	descriptors := message.Descriptor().Fields()
	values := make([]value.Value, descriptors.Len())
	for i := range values {
		switch field := descriptors.Get(i); {
		case field.IsMap():
			values[i] = c.convertMap(field, message.Get(field).Map())
		case field.IsList():
			list := message.Get(field).List()
			items := make([]value.Value, list.Len())
			for j := range items {
				items[j] = c.convertItem(field, list.Get(j))
			}
			values[i] = value.NewList(items)
		case message.Has(field) || !field.HasPresence():
			values[i] = c.convertItem(field, message.Get(field))
		}
	}
	return value.NewShape(listNames(descriptors.Len(), descriptors.Get)...).NewMapping(values...)
}

func (c *protobufConverter) convertMap(field protoreflect.FieldDescriptor, entries protoreflect.Map) value.Value {
	type entry struct{ key, item value.Value }
	var sorted []entry
	for key, item := range entries.Range {
		sorted = append(sorted, entry{c.convertItem(field.MapKey(), key.Value()), c.convertItem(field.MapValue(), item)})
	}
	slices.SortFunc(sorted, func(a, b entry) int {
		if a.key.GetKind() == value.TextKind {
			return strings.Compare(a.key.GetText(), b.key.GetText())
		}
		return cmp.Compare(a.key.GetInt(), b.key.GetInt())
	})
	var mapping value.MapBuilder
	for _, entry := range sorted {
		name, _ := entry.key.ToText() // a key is a scalar
		mapping.SetValue(name, entry.item)
	}
	return mapping.BuildValue()
}

func (c *protobufConverter) convertItem(field protoreflect.FieldDescriptor, v protoreflect.Value) value.Value {
	switch native := v.Interface().(type) {
	case protoreflect.Message:
		return c.convertMessage(native)
	case protoreflect.EnumNumber:
		if member := field.Enum().Values().ByNumber(native); member != nil {
			return value.NewText(string(member.Name()))
		}
		return value.NewInt(native)
	case uint64:
		return value.NewInt(int64(native))
	case float32:
		return value.NewFloat(float64(native))
	default:
		return value.FromNative(native)
	}
}
