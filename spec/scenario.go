// Package spec parses scenario files into typed syntax trees with source positions.
//
// Struct tags define the format. The key tag names a YAML key, with the options required, action and blank; doc
// describes it; values lists completions for editors. The decoder, the hints for unknown keys and the JSON Schema
// are all derived from these tags.
//
// Only package runner is a stable API. This package may change in any release.
package spec

import "gopkg.in/yaml.v3"

// A Scenario is one file, merged with the declarations of its includes.
type Scenario struct {
	Origin
	// Incomplete is true if an included file or a declaration could not be read, so that names may
	// be missing.
	Incomplete bool

	Name        *Name            `key:"name" doc:"The scenario's name in reports. The default is the file's name."`
	Description *Name            `key:"description" doc:"A description of the scenario."`
	Tags        []*Name          `key:"tags" doc:"Labels that --tags selects by."`
	Seed        *Name            `key:"seed" doc:"The integer seed of all random values. The default is 1."`
	Timezone    *Name            `key:"timezone" doc:"An IANA zone or an offset such as +08:00. The default is UTC."`
	Include     []*Name          `key:"include" doc:"Files from which to import vars, functions, tables, data and ops."`
	Vars        Named[*Value]    `key:"vars" doc:"Named values, which --var can override."`
	Functions   Named[*Function] `key:"functions" doc:"User-defined functions for expressions."`
	Tables      Named[*Table]    `key:"tables" doc:"Table schemas, and the templates that map records to rows."`
	Data        Named[*List]     `key:"data" doc:"Named datasets."`
	Ops         Named[*Op]       `key:"ops" doc:"Named groups of steps, for call."`
	Steps       []*Step          `key:"steps" doc:"The actions and expectations, in execution order. A file without steps is a library."`
}

func (s *Scenario) finishDecoding(d *decoder, _ *yaml.Node) { s.Incomplete = d.hasInvalidDeclaration }

// IsLibrary reports whether the file has no steps key.
func (s *Scenario) IsLibrary() bool { return s.Steps == nil }

// A Function is a template with arguments.
type Function struct {
	Origin
	Args   []*Name `key:"args" doc:"The names of the arguments."`
	Return *Value  `key:"return,required" doc:"The function's value."`
}

// An Op is a group of steps with arguments.
type Op struct {
	Origin
	Args   []*Name `key:"args" doc:"The names of the arguments."`
	Steps  []*Step `key:"steps,required" doc:"The steps, which can reference only the arguments and global names."`
	Return *Value  `key:"return" doc:"The value of a call."`
}
