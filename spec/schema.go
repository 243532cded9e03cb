package spec

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"reflect"
)

// GenerateJSONSchema describes scenario files, for editors and validators.
func GenerateJSONSchema() ([]byte, error) {
	builder := &schemaBuilder{definitions: map[string]*jsonSchema{}}
	root := builder.buildStructSchema(&Scenario{})
	root.Dialect, root.Title = "http://json-schema.org/draft-07/schema#", "hbrun scenario"
	root.Definitions = builder.definitions
	return json.Marshal(root, json.Deterministic(true), jsontext.WithIndent("  "))
}

type jsonSchema struct {
	Dialect              string                 `json:"$schema,omitzero"`
	Title                string                 `json:"title,omitzero"`
	Description          string                 `json:"description,omitzero"`
	Reference            string                 `json:"$ref,omitzero"`
	Type                 []string               `json:"type,omitzero"`
	Examples             []string               `json:"examples,omitempty"`
	Items                *jsonSchema            `json:"items,omitzero"`
	Properties           map[string]*jsonSchema `json:"properties,omitzero"`
	AdditionalProperties jsontext.Value         `json:"additionalProperties,omitzero"`
	Required             []string               `json:"required,omitzero"`
	AllOf                []*jsonSchema          `json:"allOf,omitzero"`
	AnyOf                []*jsonSchema          `json:"anyOf,omitzero"`
	OneOf                []*jsonSchema          `json:"oneOf,omitzero"`
	Definitions          map[string]*jsonSchema `json:"definitions,omitzero"`
}

func newTypeSchema(types ...string) *jsonSchema         { return &jsonSchema{Type: types} }
func newAnyOfSchema(choices ...*jsonSchema) *jsonSchema { return &jsonSchema{AnyOf: choices} }

// newScalarSchema accepts every type to which other YAML parsers may resolve a scalar.
func newScalarSchema() *jsonSchema { return newTypeSchema("string", "number", "boolean", "null") }

func newObjectSchema(values *jsonSchema) *jsonSchema {
	encoded, _ := json.Marshal(values, json.Deterministic(true)) // a tree of strings always encodes
	return &jsonSchema{Type: []string{"object"}, AdditionalProperties: encoded}
}

type schemaBuilder struct {
	definitions map[string]*jsonSchema
}

func (b *schemaBuilder) buildSchemaOf[T any]() *jsonSchema {
	return b.buildTypeSchema(reflect.TypeFor[T]())
}

func (b *schemaBuilder) buildTypeSchema(t reflect.Type) *jsonSchema {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	zero := reflect.New(t).Interface()
	if custom, ok := zero.(decodable); ok {
		return custom.buildSchema(b)
	}
	if t.Kind() == reflect.Slice {
		item := b.buildTypeSchema(t.Elem())
		list := &jsonSchema{Type: []string{"array"}, Items: item}
		if item.Reference != "" {
			return list
		}
		return newAnyOfSchema(list, item)
	}
	if _, started := b.definitions[t.Name()]; !started {
		b.definitions[t.Name()] = nil
		b.definitions[t.Name()] = b.buildStructSchema(zero.(keyedStruct))
	}
	return &jsonSchema{Reference: "#/definitions/" + t.Name()}
}

func (b *schemaBuilder) buildStructSchema(structPointer keyedStruct) *jsonSchema {
	schema := &jsonSchema{Type: []string{"object"}, Properties: map[string]*jsonSchema{}, AdditionalProperties: jsontext.Value("false")}
	for _, key := range getKeysOfType(reflect.TypeOf(structPointer).Elem()) {
		property := b.buildTypeSchema(key.field.Type)
		if property.Reference != "" {
			// Draft 7 ignores the sibling keywords of $ref.
			property = &jsonSchema{AllOf: []*jsonSchema{property}}
		}
		property.Description, property.Examples = key.doc, key.values
		schema.Properties[key.name] = property
		if key.required {
			schema.Required = append(schema.Required, key.name)
		}
		if key.action {
			schema.OneOf = append(schema.OneOf, &jsonSchema{Required: []string{key.name}})
		}
	}
	return schema
}
