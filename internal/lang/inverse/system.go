package inverse

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
)

// A System computes the fields of a record from the stored values of groups. It is safe for concurrent use.
type System struct {
	// FieldNames are the fields on which the groups depend, in order of first use.
	FieldNames []string

	zone       *time.Location
	slotCount  int
	groups     []*Group
	inputs     []*term
	fields     []*term
	components []*component
}

// A component is groups that share no field with other groups. Its plan depends only on which of its own groups are
// stored, so a table with many optional columns needs few plans.
type component struct {
	groups []*Group
	inputs []*term

	mutex sync.Mutex
	plans map[string]*plan
}

// A plan computes the inputs of a component, for one state of each of its groups.
type plan struct {
	states    string
	steps     []step
	slotCount int
}

// BuildSystem returns the system of some of the builder's groups. The builder cannot be used afterwards. The error is a
// *spec.Diagnostic in one of the templates.
func (b *Builder) BuildSystem(groups ...*Group) (*System, error) {
	if len(b.diagnostics) > 0 {
		return nil, b.diagnostics[0]
	}
	s := &System{zone: b.record.GetZone(), slotCount: b.slotCount, groups: groups, fields: b.fields}
	components := map[*term]*component{}
	for i, group := range groups {
		group.index = i
		merged := &component{groups: []*Group{group}, plans: map[string]*plan{}}
		for _, input := range group.listRecordInputs() {
			if other := components[input]; other == nil {
				s.inputs, s.FieldNames, merged.inputs = append(s.inputs, input), append(s.FieldNames, input.name), append(merged.inputs, input)
				components[input] = merged
			} else if index := slices.Index(s.components, other); index >= 0 {
				merged.groups, merged.inputs = append(other.groups, merged.groups...), append(other.inputs, merged.inputs...)
				s.components = slices.Delete(s.components, index, index+1)
			}
		}
		for _, input := range merged.inputs {
			components[input] = merged
		}
		s.components = append(s.components, merged)
	}
	return s, nil
}

// planSolution returns a planner that has solved what it can from the stored groups.
func (s *System) planSolution(storedGroups []*Group) *planner {
	p := &planner{zone: s.zone, slotCount: new(s.slotCount), known: map[*term]bool{}, computable: map[*term]bool{}}
	for _, group := range storedGroups {
		if group.each != nil {
			p.known[group.each] = true
			p.unexpanded = append(p.unexpanded, equation{origin: origin{group: group}, term: group.each})
			continue
		}
		for _, template := range group.templates {
			p.addTemplateEquation(origin{group: group}, template)
		}
	}
	p.solveEquations()
	return p
}

// getPlan returns the plan for states, which has one state for each group of c.
func (s *System) getPlan(c *component, states []byte) *plan {
	const maxCachedPlans = 1024
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if cached := c.plans[string(states)]; cached != nil {
		return cached
	}
	var storedGroups []*Group
	for i, group := range c.groups {
		if State(states[i]) == Stored {
			storedGroups = append(storedGroups, group)
		}
	}
	p := s.planSolution(storedGroups)
	for _, input := range c.inputs {
		p.assembleLeaf(input)
	}
	// The verification computes everything from the inputs again.
	p.known, p.computable = map[*term]bool{}, map[*term]bool{}
	for _, input := range c.inputs {
		p.known[input] = true
	}
	for i, group := range c.groups {
		if state := State(states[i]); state != Unknown {
			p.planVerification(group, state)
		}
	}
	if len(c.plans) == maxCachedPlans {
		clear(c.plans)
	}
	c.plans[string(states)] = &plan{states: string(states), steps: p.steps, slotCount: *p.slotCount}
	return c.plans[string(states)]
}

// A PartialField is a field that follows from some of a record's templates.
type PartialField struct {
	Name  string
	Value value.Value
}

// SolvePartially returns what the text of a system's only template says about the record, without verifying it. A field
// that is computed from the record stands in for the fields that cannot be computed from it. The result is nil if text
// does not match.
func (s *System) SolvePartially(outer *expression.Env, text string) (fields []PartialField) {
	p := s.planSolution(s.groups)
	env := &workspace{Env: outer.Fork()}
	env.Fields = make([]value.Value, *p.slotCount)
	env.Fields[s.groups[0].templates[0].slot] = value.NewText(text)
	var listed []*term
	visited := map[*term]bool{}
	var visit func(*term)
	visit = func(t *term) {
		isUnknown := func(input *term) bool { return !p.hasKnownPart(input) }
		switch {
		case visited[t]:
			return
		case t.operation == inputOperation && !isUnknown(t),
			p.known[t] && slices.Contains(s.fields, t) && t.args[0].operation != concatOperation && slices.ContainsFunc(listInputs(t), isUnknown):
			listed = append(listed, t)
		default:
			for _, read := range t.reads {
				visit(read)
			}
		}
		visited[t] = true
	}
	visit(s.groups[0].templates[0].term)
	for _, t := range listed {
		p.assembleLeaf(t)
	}
	positions := map[*term]int{}
	for _, step := range p.steps {
		positions[step.assigned] = cmp.Or(step.position, math.MaxInt)
	}
	slices.SortStableFunc(listed, func(a, b *term) int { return cmp.Compare(positions[a], positions[b]) })
	if runSteps(env, p.steps) != nil {
		return nil
	}
	for _, t := range listed {
		fields = append(fields, PartialField{t.name, env.Fields[t.slot]})
	}
	return fields
}
