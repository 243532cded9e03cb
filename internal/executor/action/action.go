// Package action compiles and executes the steps that operate on tables, files and processes.
// It does not evaluate expectations or control flow.
package action

import (
	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// An Action is the compiled operation of a step. At most one of Execute and PrepareRead is set;
// neither is if the step has compile errors.
type Action struct {
	Execute func(*Runtime) (value.Value, error)
	// PrepareRead is set if the result is rows, so that they can be compared as they arrive.
	PrepareRead func(*Runtime) (*Read, error)
	// ResultType is nil if the action has no result.
	ResultType *expression.Type
	// ResultUsage is set together with PrepareRead.
	ResultUsage *ResultUsage
	// Table is the table of a read, if it is known at compile time.
	Table *generators.Table
	// Columns is the columns option of a read, if it is a compile-time constant.
	Columns []hbase.Column
	// ColumnsPos is the position of a read's columns option.
	ColumnsPos spec.Pos
}

// A definition compiles and labels the steps that have one action key.
type definition struct {
	compile    func(*Compiler, expression.Scope, *spec.Step) Action
	getSubject func(*spec.Step) *spec.Template
}

// defineAction builds a definition. getOptions returns nil if the options could not be parsed.
func defineAction[T any](getOptions func(*spec.Step) *T, compile func(*Compiler, expression.Scope, *T) Action, getSubject func(*T) *spec.Template) definition {
	return definition{
		compile: func(c *Compiler, scope expression.Scope, step *spec.Step) Action {
			if options := getOptions(step); options != nil {
				return compile(c, scope, options)
			}
			return Action{}
		},
		getSubject: func(step *spec.Step) *spec.Template {
			if options := getOptions(step); options != nil && getSubject != nil {
				return getSubject(options)
			}
			return nil
		},
	}
}

func getTemplate(template *spec.Template) *spec.Template      { return template }
func getChangeTable(change *spec.Change) *spec.Template       { return change.Table }
func getRegionTable(change *spec.RegionChange) *spec.Template { return change.Table }

var definitions = map[string]definition{
	"put":       defineAction(func(s *spec.Step) *spec.Put { return s.Put }, (*Compiler).compilePut, func(o *spec.Put) *spec.Template { return o.Table }),
	"delete":    defineAction(func(s *spec.Step) *spec.Delete { return s.Delete }, (*Compiler).compileDelete, func(o *spec.Delete) *spec.Template { return o.Table }),
	"increment": defineAction(func(s *spec.Step) *spec.Change { return s.Increment }, (*Compiler).compileIncrement, getChangeTable),
	"append":    defineAction(func(s *spec.Step) *spec.Change { return s.Append }, (*Compiler).compileAppend, getChangeTable),
	"mutate":    defineAction(func(s *spec.Step) *spec.Mutate { return s.Mutate }, (*Compiler).compileMutate, func(o *spec.Mutate) *spec.Template { return o.Table }),
	"get":       defineAction(func(s *spec.Step) *spec.Get { return s.Get }, (*Compiler).compileGet, func(o *spec.Get) *spec.Template { return o.Table }),
	"scan":      defineAction(func(s *spec.Step) *spec.Scan { return s.Scan }, (*Compiler).compileScan, func(o *spec.Scan) *spec.Template { return o.Table }),
	"load":      defineAction(func(s *spec.Step) *spec.Load { return s.Load }, (*Compiler).compileLoad, func(o *spec.Load) *spec.Template { return o.Table }),
	"flush":     defineAction(func(s *spec.Step) *spec.Template { return s.Flush }, (*Compiler).compileFlush, getTemplate),
	"compact":   defineAction(func(s *spec.Step) *spec.Template { return s.Compact }, (*Compiler).compileCompact, getTemplate),
	"truncate":  defineAction(func(s *spec.Step) *spec.Template { return s.Truncate }, (*Compiler).compileTruncate, getTemplate),
	"alter":     defineAction(func(s *spec.Step) *spec.Alter { return s.Alter }, (*Compiler).compileAlter, func(o *spec.Alter) *spec.Template { return o.Table }),
	"split":     defineAction(func(s *spec.Step) *spec.RegionChange { return s.Split }, (*Compiler).compileSplit, getRegionTable),
	"move":      defineAction(func(s *spec.Step) *spec.RegionChange { return s.Move }, (*Compiler).compileMove, getRegionTable),
	"merge":     defineAction(func(s *spec.Step) *spec.RegionChange { return s.Merge }, (*Compiler).compileMerge, getRegionTable),
	"describe":  {(*Compiler).compileDescribe, func(s *spec.Step) *spec.Template { return s.Describe }},
	"sleep":     defineAction(func(s *spec.Step) *spec.Template { return s.Sleep }, (*Compiler).compileSleep, getTemplate),
	"export":    defineAction(func(s *spec.Step) *spec.Export { return s.Export }, (*Compiler).compileExport, nil),
	"exec":      defineAction(func(s *spec.Step) *spec.Exec { return s.Exec }, (*Compiler).compileExec, nil),
}

// CompileAction returns the zero Action for a control-flow step.
func (c *Compiler) CompileAction(scope expression.Scope, step *spec.Step) Action {
	definition, found := definitions[step.Action]
	if !found {
		return Action{}
	}
	compiled := definition.compile(c, scope, step)
	if compiled.PrepareRead != nil {
		compiled.ResultType, compiled.ResultUsage = c.newReadResultType(step)
	}
	return compiled
}

// FormatLabel returns the step's name, or else its action key and the subject of the action.
func FormatLabel(step *spec.Step) string {
	if step.Name != nil {
		return step.Name.Text
	}
	if step.Call != nil && step.Call.Op != nil {
		return "call " + step.Call.Op.Text
	}
	if definition, found := definitions[step.Action]; found {
		if subject := definition.getSubject(step); subject != nil {
			return step.Action + " " + subject.Text
		}
	}
	return step.Action
}
