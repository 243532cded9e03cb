package spec

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hbrun/hbrun/internal/support/suggest"
)

// A decoder converts YAML nodes to the types of this package and continues after an error. An invalid value stays
// nil, so that later checks can skip it and report the remaining errors.
type decoder struct {
	file                  *File
	diagnostics           *Diagnostics
	path                  []string
	anchorPaths           map[*yaml.Node]string
	keyPos                Pos  // of the key whose value is being decoded
	inFlow                bool // inside { } or [ ]
	rejected              bool // the value being decoded is invalid
	afterTruncation       bool // the previous expression was truncated at a comma
	hasInvalidDeclaration bool // a declaration could not be decoded
}

// decodable is a type with custom YAML syntax.
type decodable interface {
	decodeNode(*decoder, *yaml.Node)
	buildSchema(*schemaBuilder) *jsonSchema
}

// keyedStruct is a pointer to a struct with key tags.
type keyedStruct interface {
	getOrigin() *Origin
}

// A finisher validates or completes a struct after its keys are decoded.
type finisher interface {
	finishDecoding(*decoder, *yaml.Node)
}

func (d *decoder) getPos(node *yaml.Node) Pos {
	return Pos{File: d.file, Line: node.Line, Column: node.Column}
}

func (d *decoder) reportDiagnostic(diagnostic *Diagnostic) { d.diagnostics.Add(diagnostic) }
func (d *decoder) rejectValue()                            { d.rejected = true }

// forkDecoder returns a copy of d with a separate, empty list of diagnostics.
func (d *decoder) forkDecoder() *decoder {
	fork := *d
	fork.diagnostics, fork.path = new(Diagnostics), slices.Clone(d.path)
	return &fork
}

// getFirstPath returns the key path of the first occurrence of node.
func (d *decoder) getFirstPath(node *yaml.Node) string {
	if node.Anchor == "" {
		return strings.Join(d.path, "/")
	}
	if _, visited := d.anchorPaths[node]; !visited {
		d.anchorPaths[node] = strings.Join(d.path, "/")
	}
	return d.anchorPaths[node]
}

func (d *decoder) decodeAs[T any](node *yaml.Node) T {
	var decoded T
	d.decodeValue(node, reflect.ValueOf(&decoded).Elem())
	return decoded
}

func (d *decoder) decodeEntryAs[T any](entry entry) T {
	var decoded T
	d.decodeEntry(entry, reflect.ValueOf(&decoded).Elem())
	return decoded
}

func (d *decoder) decodeEntry(entry entry, target reflect.Value) {
	_, acceptsBlank := target.Interface().(interface{ acceptsBlank() })
	if isBlank(entry.value) && !acceptsBlank {
		d.reportDiagnostic(d.newMissingValueDiagnostic(entry))
		return
	}
	d.decodeChild(entry.key.Value, d.getPos(entry.key), entry.value, target)
}

func (d *decoder) decodeChild(name string, pos Pos, node *yaml.Node, target reflect.Value) {
	outerPos, outerRejected := d.keyPos, d.rejected
	d.path, d.keyPos = append(d.path, name), pos
	d.decodeValue(node, target)
	d.path, d.keyPos, d.rejected = d.path[:len(d.path)-1], outerPos, outerRejected
}

func (d *decoder) decodeValue(node *yaml.Node, target reflect.Value) {
	node = resolveAlias(node)
	defer func(inFlow bool) {
		d.inFlow, d.afterTruncation = inFlow, d.afterTruncation && node.Kind == yaml.ScalarNode
	}(d.inFlow)
	d.inFlow = d.inFlow || node.Style&yaml.FlowStyle != 0
	d.rejected = d.diagnostics.IsFull()
	if d.rejected {
		return
	}
	if target.Kind() == reflect.Pointer {
		decoded := reflect.New(target.Type().Elem())
		d.decodeValue(node, decoded.Elem())
		if !d.rejected {
			target.Set(decoded)
		}
		return
	}
	switch typed := target.Addr().Interface().(type) {
	case decodable:
		typed.decodeNode(d, node)
	case keyedStruct:
		d.decodeKeys(node, typed)
		if finisher, ok := typed.(finisher); ok && node.Kind == yaml.MappingNode {
			finisher.finishDecoding(d, node)
		}
		d.rejected = node.Kind != yaml.MappingNode
	default:
		d.decodeList(node, target)
	}
}

// decodeList accepts a scalar as a list of one item.
func (d *decoder) decodeList(node *yaml.Node, target reflect.Value) {
	items := node.Content
	if node.Kind == yaml.ScalarNode {
		items = []*yaml.Node{node}
	} else if node.Kind != yaml.SequenceNode {
		d.reportDiagnostic(d.newKindDiagnostic(node, "a list").WithHint(`each item of a list starts with "- "`))
		items = nil
	}
	list := reflect.MakeSlice(target.Type(), 0, len(items))
	for i, item := range items {
		decoded := reflect.New(target.Type().Elem()).Elem()
		if isBlank(item) {
			d.reportDiagnostic(d.getPos(item).NewDiagnostic("this list item has no value").WithHint("write '' for empty text"))
			continue
		}
		d.decodeChild(strconv.Itoa(i), d.getPos(item), item, decoded)
		if !decoded.IsNil() {
			list = reflect.Append(list, decoded)
		}
	}
	target.Set(list)
}

// decodeKeys decodes a mapping into a struct. It returns the keys with the blank option that have no value.
func (d *decoder) decodeKeys(node *yaml.Node, structPointer keyedStruct) (blanks []*Name) {
	pos, initialErrorCount := d.keyPos, len(*d.diagnostics)
	target := reflect.ValueOf(structPointer).Elem()
	keys := getKeysOfType(target.Type())
	// A misspelled key counts as present, so that it is not also reported as missing.
	var presentKeys []string
	entries := d.listEntries(node)
	for _, entry := range entries {
		name := entry.key.Value
		key, known := keys.findKey(name)
		switch {
		case d.diagnostics.IsFull():
		case !known && d.afterTruncation && isBlank(entry.value): // the remainder of a truncated expression, already reported
		case !known:
			d.reportDiagnostic(d.newUnknownKeyDiagnostic(entry, keys))
			name = suggest.FindNearest(name, keys.listNames())
			d.decodeMisspelledSection(name, entry, entries, structPointer)
		case key.blank && isBlank(entry.value):
			blanks = append(blanks, &Name{Pos: d.getPos(entry.key), Text: name})
		default:
			d.decodeEntry(entry, target.FieldByIndex(key.field.Index))
		}
		presentKeys = append(presentKeys, name)
	}
	for _, key := range keys {
		if key.required && node.Kind == yaml.MappingNode && !slices.Contains(presentKeys, key.name) {
			d.reportDiagnostic(d.keyPos.NewDiagnostic("%s requires the key %q", d.describeValue(), key.name))
		}
	}
	*structPointer.getOrigin() = Origin{Pos: pos, HasErrors: len(*d.diagnostics) > initialErrorCount}
	return blanks
}

// decodeMisspelledSection decodes a misspelled top-level key as intendedKey. Otherwise every reference to its declarations
// would be reported too.
func (d *decoder) decodeMisspelledSection(intendedKey string, misspelled entry, entries []entry, structPointer keyedStruct) {
	scenario, isTopLevel := structPointer.(*Scenario)
	key, known := getKeys[Scenario]().findKey(intendedKey)
	if !isTopLevel || !known || slices.ContainsFunc(entries, func(other entry) bool { return other.key.Value == intendedKey }) {
		return
	}
	d.decodeEntry(misspelled, reflect.ValueOf(scenario).Elem().FieldByIndex(key.field.Index))
}

// describeValue describes the value being decoded, for messages.
func (d *decoder) describeValue() string {
	if len(d.path) == 0 {
		return "a scenario"
	}
	last := d.path[len(d.path)-1]
	if _, err := strconv.Atoi(last); err == nil && len(d.path) > 1 {
		return "an item of " + d.path[len(d.path)-2]
	}
	return last
}

func (d *decoder) newKindDiagnostic(node *yaml.Node, expected string) *Diagnostic {
	actual := map[yaml.Kind]string{yaml.ScalarNode: "text", yaml.SequenceNode: "a list", yaml.MappingNode: "a mapping"}[node.Kind]
	return d.getPos(node).NewDiagnostic("%s must be %s, not %s", d.describeValue(), expected, actual)
}

func (d *decoder) newUnknownKeyDiagnostic(entry entry, keys keyTable) *Diagnostic {
	name := entry.key.Value
	diagnostic := d.getPos(entry.key).NewDiagnostic("unknown key %q in %s", name, d.describeValue())
	if hint := suggest.FindNearest(name, keys.listNames()); (hint == "" || strings.Contains(name, ":")) && isBlank(entry.value) && d.inFlow {
		return diagnostic.WithHint(getFlowKeyHint(name))
	}
	if _, isStepKey := getKeys[Step]().findKey(name); isStepKey && slices.Contains(getKeys[Step]().listActions(), d.describeValue()) {
		return diagnostic.WithHint(name + " belongs to the step: indent it to the same level as " + d.describeValue())
	}
	return diagnostic.WithHint(suggest.FormatHint(name, keys.listNames()))
}
