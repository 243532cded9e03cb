package inverse

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// An origin is the part of the templates from which a value comes.
type origin struct {
	group       *Group
	placeholder *spec.Expression // nil for a whole template
	// position is the index, from 1, of the part of the template.
	position int
}

// selectArgument returns the origin of an argument of t.
func (o origin) selectArgument(t *term, index int) origin {
	if index < len(t.placeholders) {
		o.placeholder = cmp.Or(t.placeholders[index], o.placeholder)
	}
	return o
}

// A step reads and writes slots. Its error means that the stored bytes do not match the templates.
type step struct {
	origin
	// assigned is the term whose slot the step fills, or nil.
	assigned *term
	run      func(*workspace) error
}

type reader func(*workspace) (value.Value, error)

func newSlotReader(slot int) reader {
	return func(env *workspace) (value.Value, error) { return env.Fields[slot], nil }
}

// An equation is a way to compute a term from stored bytes.
type equation struct {
	origin
	term *term
	read reader
	// isStored is true if read returns the stored form of the term's value.
	isStored bool
	loss     loss
}

// A planner orders the steps that compute inputs from the values of templates.
type planner struct {
	zone *time.Location
	// slotCount includes the temporary slots. Nested planners share it.
	slotCount *int
	steps     []step
	// known has the terms whose slots the steps have filled.
	known      map[*term]bool
	computable map[*term]bool

	equations []equation
	// unexpanded are the equations of known terms whose arguments are still unknown.
	unexpanded []equation
	splits     []*split
}

// forkPlanner returns a planner for steps that run between those of p, and whose results p does not use.
func (p *planner) forkPlanner() *planner {
	return &planner{zone: p.zone, slotCount: p.slotCount, known: maps.Clone(p.known), computable: map[*term]bool{}}
}

func (p *planner) allocateSlot() int {
	*p.slotCount++
	return *p.slotCount - 1
}

func (p *planner) addStep(from origin, run func(*workspace) error) {
	p.steps = append(p.steps, step{origin: from, run: run})
}

func (p *planner) assignTerm(from origin, t *term, read reader) {
	p.known[t] = true
	p.steps = append(p.steps, step{origin: from, assigned: t, run: func(env *workspace) (err error) {
		env.Fields[t.slot], err = read(env)
		return err
	}})
}

// canCompute reports whether t is known, or follows from known terms.
func (p *planner) canCompute(t *term) bool {
	if p.known[t] || p.computable[t] {
		return true
	}
	if t.expr != nil && p.canComputeAll(t.reads) {
		p.computable[t] = true
	}
	return p.computable[t]
}

func (p *planner) canComputeAll(terms []*term) bool {
	return !slices.ContainsFunc(terms, func(t *term) bool { return !p.canCompute(t) })
}

// computeTerms adds the steps that fill the slots of terms, for which canCompute must be true.
func (p *planner) computeTerms(from origin, terms ...*term) {
	for _, t := range terms {
		if !p.known[t] {
			p.computeTerms(from, t.reads...)
			p.assignTerm(from, t, func(env *workspace) (value.Value, error) { return t.expr.Eval(env.Env) })
		}
	}
}

// solveEquations applies one operation at a time, and always the one that assumes least about the data.
func (p *planner) solveEquations() {
	for p.bindEquation(noLoss) || removeFirst(&p.unexpanded, p.expandTerm) || removeFirst(&p.splits, p.cutEnds) || removeFirst(&p.splits, p.cutAtSeparators) ||
		p.bindEquation(notationLoss) || slices.ContainsFunc(p.splits, (*split).assumeUsualLengths) || p.bindEquation(getTimeLoss(1<<62)) {
		continue
	}
}

// removeFirst removes the first item for which process is true. process may append items.
func removeFirst[T any](items *[]T, process func(T) bool) bool {
	for i, item := range *items {
		if process(item) {
			*items = slices.Delete(*items, i, i+1)
			return true
		}
	}
	return false
}

// bindEquation applies the equation with the lowest loss, unless that exceeds maxLoss.
func (p *planner) bindEquation(maxLoss loss) bool {
	getLoss := func(e equation) loss {
		if e.loss == notationLoss && !e.term.isLeaf() {
			return noLoss // a computed number has only one notation
		}
		return e.loss
	}
	// The verification covers the equations that are not needed.
	p.equations = slices.DeleteFunc(p.equations, func(e equation) bool { return p.canCompute(e.term) })
	if len(p.equations) == 0 {
		return false
	}
	best := slices.MinFunc(p.equations, func(a, b equation) int { return cmp.Compare(getLoss(a), getLoss(b)) })
	if getLoss(best) > maxLoss {
		return false
	}
	read, zone := best.read, p.zone
	if best.isStored && best.term.getKind() != value.TextKind {
		read = func(env *workspace) (value.Value, error) {
			stored, err := best.read(env)
			if err != nil {
				return stored, err
			}
			return parseStored(best.term, stored, zone)
		}
	}
	p.assignTerm(best.origin, best.term, read)
	if !best.term.isLeaf() {
		p.unexpanded = append(p.unexpanded, best)
	}
	return true
}

// parseStored converts the stored form of t to a value of its kind.
func parseStored(t *term, stored value.Value, zone *time.Location) (value.Value, error) {
	kind := t.getKind()
	if kind == value.TextKind || stored.GetKind() != value.TextKind {
		return stored, nil
	}
	parsed := value.ParseStored(stored.GetText(), zone)
	if kind == value.IntKind || kind == value.FloatKind {
		_, err := parsed.ToNumber()
		return parsed, err
	}
	return parsed, nil
}

// assembleLeaf makes leaf known, by building a list or a mapping from its members if necessary. What
// remains unknown is nil, and the result is then false.
func (p *planner) assembleLeaf(leaf *term) (isComplete bool) {
	if p.known[leaf] {
		return true
	}
	members := leaf.listUsers(memberOperation)
	if leaf.isUsedWhole || !slices.ContainsFunc(members, p.hasKnownPart) {
		p.assignTerm(origin{}, leaf, func(*workspace) (value.Value, error) { return value.Nil, nil })
		return false
	}
	shape, indexes, length := value.NewShape(), make([]int, len(members)), 0
	isList := !slices.ContainsFunc(members, func(member *term) bool { return member.keys[0].GetKind() != value.IntKind })
	isComplete = true
	for i, member := range members {
		name, _ := member.keys[0].ToText()
		shape.Names, indexes[i] = append(shape.Names, name), i
		if isList {
			indexes[i] = int(member.keys[0].GetInt())
		}
		isComplete, length = p.assembleLeaf(member) && isComplete, max(length, indexes[i]+1)
	}
	p.assignTerm(origin{}, leaf, func(env *workspace) (value.Value, error) {
		values := make([]value.Value, length)
		for i, member := range members {
			values[indexes[i]] = env.Fields[member.slot]
		}
		if isList {
			return value.NewList(values), nil
		}
		return shape.NewMapping(values...), nil
	})
	return isComplete
}

func (p *planner) hasKnownPart(leaf *term) bool {
	return p.known[leaf] || slices.ContainsFunc(leaf.listUsers(memberOperation), p.hasKnownPart)
}
