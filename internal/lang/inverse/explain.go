package inverse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/spec"
)

// CheckInvertible returns a diagnostic if a field cannot be computed even if every group is stored.
func (s *System) CheckInvertible() *spec.Diagnostic {
	for _, c := range s.components {
		p := s.planSolution(c.groups)
		var unknown []*term
		for _, input := range c.inputs {
			if !p.forkPlanner().assembleLeaf(input) {
				unknown = append(unknown, input)
			}
		}
		if unknown != nil {
			return p.explainUnknownInputs(c, unknown)
		}
	}
	return nil
}

func formatPlaceholder(source *spec.Expression) string {
	if source == nil {
		return "the template"
	}
	return "${" + strings.Join(strings.Fields(source.Source), " ") + "}"
}

func (o origin) newDiagnostic(format string, args ...any) *spec.Diagnostic {
	if o.placeholder == nil {
		return o.group.pos.NewDiagnostic(format, args...)
	}
	return o.placeholder.GetPosAt(0).NewDiagnostic(format, args...)
}

func (p *planner) explainUnknownInputs(c *component, unknown []*term) *spec.Diagnostic {
	findUnknownInput := func(terms ...*term) *term {
		inputs := listInputs(terms...)
		if index := slices.IndexFunc(inputs, func(input *term) bool { return slices.Contains(unknown, input) }); index >= 0 {
			return inputs[index]
		}
		return nil
	}
	if diagnostic := p.explainAmbiguousSplit(); diagnostic != nil {
		return diagnostic
	}
	// Later equations are deeper in their template, so they are closer to the cause.
	for _, e := range slices.Backward(p.unexpanded) {
		input := findUnknownInput(e.term)
		if input == nil {
			continue
		}
		if items := e.term.items; items != nil {
			nested, _, _ := p.planItem(e.origin, items)
			if len(nested.unexpanded) > 0 {
				e = nested.unexpanded[len(nested.unexpanded)-1]
			}
			if diagnostic := nested.explainAmbiguousSplit(); diagnostic != nil {
				return diagnostic
			}
		}
		return newNotInvertibleDiagnostic(e.origin, input)
	}
	for _, group := range c.groups {
		for _, template := range group.templates {
			if input := findUnknownInput(template.term); input != nil {
				return newNotInvertibleDiagnostic(origin{group: group, placeholder: template.placeholder}, input)
			}
		}
	}
	return newNotInvertibleDiagnostic(origin{group: c.groups[0]}, unknown[0])
}

func (p *planner) explainAmbiguousSplit() *spec.Diagnostic {
	for _, s := range p.splits {
		if first, second, found := p.findUnseparatedParts(s); found {
			sources := slices.Compact([]string{first.formatSource(), second.formatSource()})
			return first.newDiagnostic("%s cannot be split, because two parts have no fixed width and no separator between them", strings.Join(sources, " and ")).
				WithHint("add a separator, or give one of them a width, as with padLeft or i64")
		}
	}
	return nil
}

func newNotInvertibleDiagnostic(from origin, input *term) *spec.Diagnostic {
	return from.newDiagnostic("%s cannot be inverted, and no other template stores the field %s", formatPlaceholder(from.placeholder), input.name).
		WithHint(fmt.Sprintf("also store %s in a cell, leave this cell out with columns, or replace the placeholder by a field of its own", input.name))
}
