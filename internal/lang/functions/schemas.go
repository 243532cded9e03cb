package functions

import (
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/lang/codec"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// A SchemaCache provides the functions that read a schema file, and compiles each file once. Its zero value is
// empty, and it is safe for concurrent use.
type SchemaCache struct {
	protobufSchemas, avroSchemas sync.Map // from a path to the function that returns its schema
}

var schemaFunctionNames = []string{"avro", "fromAvro", "protobuf", "fromProtobuf"}

// LookupFunction finds any built-in function, for a call at pos. A relative path is resolved from the file of pos.
func (s *SchemaCache) LookupFunction(name string, pos spec.Pos) (*expression.Function, bool) {
	switch name {
	case "avro":
		return &function{Params: params{newSchemaParam(&s.avroSchemas, pos, codec.ReadAvroSchema), nil}, Run: encodeAvro}, true
	case "fromAvro":
		return &function{Params: params{newSchemaParam(&s.avroSchemas, pos, codec.ReadAvroSchema), ConvertText}, Run: decodeAvro}, true
	case "protobuf":
		return s.newProtobufFunction(pos, requireMapping, encodeProtobuf), true
	case "fromProtobuf":
		return s.newProtobufFunction(pos, ConvertText, decodeProtobuf), true
	}
	found, ok := getLibrary()[name]
	return found, ok
}

// newSchemaParam returns a Param that converts a path to an opaque schema.
func newSchemaParam[Schema any](cache *sync.Map, pos spec.Pos, readSchema func(string) (Schema, error)) expression.Param {
	return func(v value.Value, _ *time.Location) (value.Value, error) {
		path, err := v.ToText()
		if err != nil {
			return v, err
		}
		path = pos.ResolvePath(path)
		getSchema, _ := cache.LoadOrStore(path, sync.OnceValues(func() (Schema, error) { return readSchema(path) }))
		schema, err := getSchema.(func() (Schema, error))()
		return value.NewOpaque(schema), err
	}
}

func encodeAvro(c call) value.Value {
	c.ChargeSteps(int(c.Args[1].EstimateSize()))
	encoded, err := c.Args[0].GetOpaque().(*codec.AvroType).AppendValue(nil, c.Args[1], c.GetZone())
	return newChargedText(c, encoded, err)
}

func decodeAvro(c call) value.Value {
	decoded, length, err := c.Args[0].GetOpaque().(*codec.AvroType).DecodeValue(c.Args[1].GetBytes(), c.GetZone())
	checkDecoded(c, c.Args[1], length, err)
	c.ChargeMemory(int(decoded.EstimateSize()))
	return decoded
}

func (s *SchemaCache) newProtobufFunction(pos spec.Pos, param expression.Param, run func(call, codec.ProtobufMessage, value.Value) value.Value) *function {
	findMessage := func(arguments []value.Value) (codec.ProtobufMessage, error) {
		return arguments[0].GetOpaque().(*codec.ProtobufSchema).FindMessage(arguments[1].GetText())
	}
	return &function{
		Params: params{newSchemaParam(&s.protobufSchemas, pos, codec.ReadProtobufSchema), ConvertText, param},
		CheckConstants: func(constants []value.Value) (err error) {
			if !constants[0].IsNil() && !constants[1].IsNil() {
				_, err = findMessage(constants)
			}
			return err
		},
		Run: func(c call) value.Value {
			message, err := findMessage(c.Args)
			c.CheckError(err)
			c.ChargeSteps(int(c.Args[2].EstimateSize()))
			return run(c, message, c.Args[2])
		},
	}
}

func encodeProtobuf(c call, message codec.ProtobufMessage, fields value.Value) value.Value {
	c.ChargeMemory(int(fields.EstimateSize())) // the library's copy of fields
	encoded, err := message.EncodeValue(fields)
	return newChargedText(c, encoded, err)
}

func decodeProtobuf(c call, message codec.ProtobufMessage, encoded value.Value) value.Value {
	decoded, err := message.DecodeValue(encoded.GetBytes())
	checkDecoded(c, encoded, len(encoded.GetText()), err)
	c.ChargeMemory(int(decoded.EstimateSize()))
	return decoded
}
