package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/functions"
	"github.com/hbrun/hbrun/spec"
)

// A catalog is the content of files/operations.yaml. A name may have a variant suffix after a comma,
// as in "load, bulk".
type catalog struct {
	Actions, Stages map[string]operation
	Functions       map[string]string
}

// An operation is the part of a scenario that is specific to one action, stage or function.
type operation struct {
	Steps []scenarioPart
	// Dataset, if set, is read after the steps, and must yield n records.
	Dataset scenarioPart
	Large   int
	// Real is true if the operation needs a real HBase.
	Real bool
	// hasVariableSize is true for a function with a variable-size argument.
	hasVariableSize bool
}

// A scenarioPart is YAML that is copied into a scenario, with its aliases resolved.
type scenarioPart = map[string]any

// readCatalog fails if an action, stage or function has no entry.
func readCatalog() (c catalog, err error) {
	text, err := files.ReadFile("files/operations.yaml")
	if err == nil {
		err = yaml.Unmarshal(text, &c)
	}
	if missing := c.listMissingEntries(); err == nil && len(missing) > 0 {
		err = fmt.Errorf("files/operations.yaml has no entry for %s", strings.Join(missing, ", "))
	}
	return c, err
}

func (c catalog) listMissingEntries() []string {
	return slices.Concat(
		findMissingNames("action", listSpecKeys[spec.Step](",action"), c.Actions),
		findMissingNames("stage", listSpecKeys[spec.Dataset](""), c.Stages),
		findMissingNames("function", slices.Concat(functions.ListNames(), expression.ListLoopNames(), []string{"rowkey"}), c.Functions))
}

// listSpecKeys returns the YAML keys of the fields of T whose key tag ends with suffix.
func listSpecKeys[T any](suffix string) (keys []string) {
	for field := range reflect.TypeFor[T]().Fields() {
		if key, ok := strings.CutSuffix(field.Tag.Get("key"), suffix); ok && key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

func findMissingNames[T any](kind string, required []string, entries map[string]T) (names []string) {
	present := map[string]bool{}
	for name := range entries {
		name, _, _ = strings.Cut(name, ",")
		present[name] = true
	}
	for _, name := range required {
		if !present[name] {
			names = append(names, "the "+kind+" "+name)
		}
	}
	return names
}

var variableSizeArguments = strings.NewReplacer(
	"TEXT", "texts[i % 2]", "HEX", "hexes[i % 2]", "BASE64", "encoded[i % 2]", "LIST", "lists[i % 2]",
	"PAIRS", "pairLists[i % 2]", "MAPPING", "mappings[i % 2]", "(JSON", "(documents[i % 2]")

// listFunctionOperations returns an operation for each function. Its where clause prevents the call from being
// optimized away.
func (c catalog) listFunctionOperations() map[string]operation {
	operations := map[string]operation{}
	for name, source := range c.Functions {
		call := variableSizeArguments.Replace(source)
		operations[name] = operation{
			Dataset:         scenarioPart{"repeat": "${n}", "fields": scenarioPart{"x": "${" + call + "}"}, "where": "x != nil"},
			hasVariableSize: call != source,
		}
	}
	return operations
}

// formatSteps returns the scenario's steps as YAML.
func (o operation) formatSteps() (string, error) {
	steps := o.Steps
	if o.Dataset != nil {
		counted := scenarioPart{"from": o.Dataset, "aggregate": scenarioPart{"records": "count()"}}
		steps = append(slices.Clip(steps), scenarioPart{"for": scenarioPart{"total": counted}, "assert": "total.records == n"})
	}
	text, err := yaml.Marshal(steps)
	return string(text), err
}
