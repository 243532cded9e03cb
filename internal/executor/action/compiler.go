package action

import (
	"slices"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// Options control what a scenario's actions may do.
type Options struct {
	// AllowExec permits exec, and AllowWrites permits writes to existing tables.
	AllowExec, AllowWrites bool
	// RunDirectory is run.dir.
	RunDirectory string
	// ExportDirectories are where export may write, in addition to the scenario's directory and run.dir.
	ExportDirectories []string
	// AllowCollisions treats every load as if it had overwrite: true.
	AllowCollisions bool
	// IsolateHost makes exec, and export outside run.dir, succeed without any effect.
	IsolateHost bool
}

// A Compiler holds the state of one scenario's compilation.
type Compiler struct {
	Options  Options
	Scenario *spec.Scenario
	Program  *generators.Program
	// Requirements receives the requirements of the step that is being compiled.
	Requirements *Requirements
	// Warnings describe requests that are valid in a scenario but that HBase will reject.
	Warnings spec.Diagnostics
	// Origins has the origin of each binding in scope, by slot.
	Origins []*Origin

	literalColumns map[tableColumn]bool
	inputLimits    map[spec.Pos]bool
	// alteredSchemas has the schema of a table after the alter steps that have been compiled, or nil if
	// that depends on the run. An entry for the nil table makes all schemas unknown.
	alteredSchemas map[*generators.Table]*hbase.Schema
	deferred       []func()
	// finished makes the compiler read-only. A dataset that reads a file is compiled again during
	// the run, when the file's header is known, and must not add requirements then.
	finished bool
}

type tableColumn struct {
	table  *generators.Table
	column string
}

// NewCompiler returns a Compiler whose Program the caller must set before it compiles an action.
func NewCompiler(scenario *spec.Scenario, options Options) *Compiler {
	return &Compiler{
		Options: options, Scenario: scenario, Requirements: &Requirements{},
		literalColumns: map[tableColumn]bool{}, inputLimits: map[spec.Pos]bool{}, alteredSchemas: map[*generators.Table]*hbase.Schema{},
	}
}

// DeferAnalysis schedules a function that needs all steps to have been compiled.
func (c *Compiler) DeferAnalysis(analyze func()) { c.deferred = append(c.deferred, analyze) }

// FinishCompilation runs the deferred analyses.
func (c *Compiler) FinishCompilation() {
	for _, analyze := range c.deferred {
		analyze()
	}
	c.deferred, c.finished = nil, true
}

// IsFinished reports whether FinishCompilation has returned.
func (c *Compiler) IsFinished() bool { return c.finished }

// RequireFeature records that the current step needs feature.
func (c *Compiler) RequireFeature(feature target.Feature, pos spec.Pos) {
	if !c.finished {
		c.Requirements.features = append(c.Requirements.features, FeatureUse{feature, pos})
	}
}

// HasLiteralWrite reports whether a step writes column, or a column of that family, by its literal name.
func (c *Compiler) HasLiteralWrite(table *generators.Table, column hbase.Column) bool {
	return c.literalColumns[tableColumn{table, FormatColumn(column)}]
}

// MarkAsInput records that the scenario writes the records of source, or passes them to a program.
func (c *Compiler) MarkAsInput(source *generators.Source) {
	for _, limit := range source.Limits {
		c.inputLimits[limit] = true
	}
}

// HasResultLimit reports whether source has a limit stage that describes a query result. The limit
// of an input dataset only sets the size of the test data.
func (c *Compiler) HasResultLimit(source *generators.Source) bool {
	return slices.ContainsFunc(source.Limits, func(limit spec.Pos) bool { return !c.inputLimits[limit] })
}

// CompileLoopSource compiles one entry of a for or an each, and adds its variable to scope.
func CompileLoopSource(scope expression.Scope, program *generators.Program, entry spec.Entry[*spec.List]) (*generators.Source, expression.Scope) {
	source := program.CompileLoopSource(scope, entry)
	scope, _ = scope.AddBinding(entry.Name.Text, source.Item)
	return source, scope
}

// CheckUnquotedNames reports the unquoted scalars of node that equal a variable in scope. The names
// that `as` binds are exempt, because a result cannot be a key or a cell value.
func (c *Compiler) CheckUnquotedNames(scope expression.Scope, node *spec.Value) {
	if node == nil || c.finished {
		return
	}
	// Most values name no variable, so the bindings are filtered only for one that does.
	unfiltered := scope
	unfiltered.Diagnostics = new(spec.Diagnostics)
	unfiltered.CheckUnquotedValue(node)
	if len(*unfiltered.Diagnostics) == 0 {
		return
	}
	isResult := func(binding expression.Variable) bool {
		return binding.Slot < len(c.Origins) && c.Origins[binding.Slot].IsResult
	}
	if slices.ContainsFunc(scope.Bindings, isResult) {
		scope.Bindings = slices.DeleteFunc(slices.Clone(scope.Bindings), isResult)
	}
	scope.CheckUnquotedValue(node)
}

// CompileSetting compiles an optional scalar option.
func CompileSetting[T any](scope expression.Scope, node *spec.Template, defaultValue T, convert func(value.Value) (T, error)) expression.Setting[T] {
	return scope.NewSetting(scope.CompileTemplate(node), defaultValue, convert)
}
