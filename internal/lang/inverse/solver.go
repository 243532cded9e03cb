package inverse

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// A State says what is stored of a group.
type State byte

// The states.
const (
	Absent  State = iota // the group's first template must be nil
	Stored               // the group's templates must produce the stored values
	Unknown              // nothing follows, as for a cell that was overwritten
)

// A MismatchError means that no record produces the stored values.
type MismatchError struct {
	// Group is nil if the mismatch is not in one group.
	Group  *Group
	Reason string
}

func (e *MismatchError) Error() string { return e.Reason }

func runSteps(env *workspace, steps []step) *MismatchError {
	for i := range steps {
		if err := steps[i].run(env); err != nil {
			return steps[i].newMismatchError(err)
		}
	}
	return nil
}

func (o origin) newMismatchError(cause error) *MismatchError {
	if nested, isNested := errors.AsType[*MismatchError](cause); isNested {
		return nested
	}
	reason := cause.Error()
	if diagnostic, isDiagnostic := errors.AsType[*spec.Diagnostic](cause); isDiagnostic {
		reason = diagnostic.Message
	}
	if o.placeholder != nil {
		reason = formatPlaceholder(o.placeholder) + ": " + reason
	}
	return &MismatchError{Group: o.group, Reason: reason}
}

// A workspace is the state of the steps on one goroutine. Its Fields are the slots.
type workspace struct {
	*expression.Env
	buffer []byte
}

// A Solver solves one record at a time, and allocates only for the values that need it.
type Solver struct {
	system *System
	env    *workspace
	states []State
	// items has the stored values of each group that has each.
	items [][]value.Value
	// plans has the most recent plan of each component.
	plans           []*plan
	componentStates []byte
	record          []value.Value
}

// NewSolver returns a solver for one goroutine.
func (s *System) NewSolver(env *expression.Env) *Solver {
	solver := &Solver{
		system: s, env: &workspace{Env: env.Fork()}, states: make([]State, len(s.groups)), items: make([][]value.Value, len(s.groups)),
		plans: make([]*plan, len(s.components)), record: make([]value.Value, len(s.inputs)),
	}
	solver.env.Fields = make([]value.Value, s.slotCount)
	return solver
}

// ResetGroup discards the stored values of group. state is Absent or Unknown.
func (s *Solver) ResetGroup(group *Group, state State) {
	s.states[group.index], s.items[group.index] = state, s.items[group.index][:0]
}

// GetState returns the state of group.
func (s *Solver) GetState(group *Group) State { return s.states[group.index] }

// StoreValues sets the stored value of each template of group, or adds those of one item of its each.
func (s *Solver) StoreValues(group *Group, values ...value.Value) {
	s.states[group.index] = Stored
	if group.each != nil {
		s.items[group.index] = append(s.items[group.index], values...)
		return
	}
	for i, template := range group.templates {
		s.env.Fields[template.slot] = values[i]
	}
}

// SolveRecord returns a value for each of System.FieldNames, in a slice that is valid until the next call. The error is
// a *MismatchError, unless the context has ended.
func (s *Solver) SolveRecord() ([]value.Value, error) {
	for i, c := range s.system.components {
		s.componentStates = s.componentStates[:0]
		for _, group := range c.groups {
			s.componentStates = append(s.componentStates, byte(s.states[group.index]))
			if group.each != nil {
				s.env.Fields[group.each.slot] = value.NewList(s.items[group.index])
			}
		}
		if s.plans[i] == nil || s.plans[i].states != string(s.componentStates) {
			s.plans[i] = s.system.getPlan(c, s.componentStates)
			s.env.Fields = append(s.env.Fields, make([]value.Value, max(0, s.plans[i].slotCount-len(s.env.Fields)))...)
		}
		if mismatch := runSteps(s.env, s.plans[i].steps); mismatch != nil {
			if cause := context.Cause(s.env.Context); cause != nil {
				return nil, cause
			}
			return nil, mismatch
		}
	}
	for i, input := range s.system.inputs {
		s.record[i] = s.env.Fields[input.slot]
	}
	return s.record, nil
}

func (p *planner) planVerification(group *Group, state State) {
	if group.each != nil {
		p.planItemVerification(group)
		return
	}
	from := origin{group: group}
	if state == Absent {
		first := group.templates[0]
		p.computeTerms(from, first.reads...)
		p.addStep(from, func(env *workspace) error {
			v, err := first.encodeValue(env)
			if err == nil && !v.IsNil() {
				return fmt.Errorf("expected %s", v)
			}
			return err
		})
		return
	}
	for _, template := range group.templates {
		p.computeTerms(from, template.reads...)
		p.addStep(from, func(env *workspace) error {
			if template.encoding == asBytes {
				var isPresent bool
				var err error
				env.buffer, isPresent, err = template.expr.AppendBytes(env.Env, env.buffer[:0])
				if err != nil || isPresent && string(env.buffer) == env.Fields[template.slot].GetText() {
					return err
				}
			}
			return template.verifyValue(env)
		})
	}
}

// verifyValue compares the stored value with the computed one, and names the first placeholder that differs.
func (t *template) verifyValue(env *workspace) error {
	stored := env.Fields[t.slot]
	encoded, err := t.encodeValue(env)
	if err != nil || t.encoding == asTimestamp && !encoded.IsNil() && encoded.GetInt() == stored.GetInt() ||
		t.variant != nil && bytes.Equal(t.appendIdentity(env, nil, encoded), t.appendIdentity(env, nil, stored)) {
		return err
	}
	rest, _ := stored.ToText()
	for i := 0; t.operation == concatOperation && i < len(t.placeholders); i++ {
		part := env.Fields[t.args[i].slot]
		if t.args[i].expr != nil {
			part, _ = t.args[i].expr.Eval(env.Env) // the whole template has no error
		}
		expected, _ := part.ToText()
		if t.placeholders[i] != nil && !strings.HasPrefix(rest, expected) {
			return fmt.Errorf("expected %s for %s, but found %s", value.NewText(expected), formatPlaceholder(t.placeholders[i]), value.NewText(rest[:min(len(rest), len(expected))]))
		}
		rest = rest[min(len(rest), len(expected)):]
	}
	if t.placeholder != nil {
		return fmt.Errorf("expected %s for %s, but found %s", encoded, formatPlaceholder(t.placeholder), stored)
	}
	return fmt.Errorf("expected %s, but found %s", encoded, stored)
}
