package generators

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/parser"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

type grouping struct {
	slots      []int
	aggregates []aggregate
	output     *value.Shape
}

type aggregate struct {
	function string
	argument *expression.Expr // nil for count
}

func (p *planner) compileGrouping() {
	if p.spec.Group == nil && p.spec.Aggregate == nil {
		return
	}
	p.grouping, p.reshapes = &grouping{}, true
	fields := p.resolveFields(p.spec.Group)
	for _, field := range fields {
		p.grouping.slots = append(p.grouping.slots, field.Slot)
	}
	for _, entry := range p.spec.Aggregate {
		if slices.Contains(spec.GetTexts(p.spec.Group), entry.Name.Text) {
			p.scope.ReportDiagnostic(entry.Name.NewDiagnostic("%q is already a field of the group", entry.Name.Text))
		}
		fields = append(fields, expression.Variable{Name: entry.Name.Text})
		if entry.Value != nil {
			p.grouping.aggregates = append(p.grouping.aggregates, p.compileAggregate(entry.Value))
		}
	}
	p.setOutput(fields)
	p.grouping.output, p.scope.HasUnknownFields = p.output, p.dataset.scope.HasUnknownFields || p.spec.HasErrors
}

func (p *planner) compileAggregate(call *spec.Expression) aggregate {
	before, after, _ := strings.Cut(call.Source, "(")
	argument, closed := strings.CutSuffix(after, ")")
	// In max(a) - min(b), the first parenthesis closes before the end.
	if _, err := parser.Parse("[" + argument + "]"); err != nil && strings.Contains(argument, ")") {
		closed = false
	}
	function, start := strings.TrimSpace(before), len(before)+1
	switch {
	case closed && function == "count" && strings.TrimSpace(argument) == "":
		return aggregate{function: function}
	case closed && slices.Contains([]string{"sum", "min", "max", "list"}, function):
		return aggregate{function: function, argument: p.trackDependencies(p.scope.CompileExpression(call.SliceSource(start, start+len(argument))))}
	}
	p.scope.ReportDiagnostic(call.NewDiagnostic("an aggregate must be count(), sum(x), min(x), max(x) or list(x)").
		WithHint("compute other expressions in a second dataset that reads this one"))
	return aggregate{}
}

// An accumulator is the running state of one aggregate for one group.
type accumulator struct {
	value value.Value
	items []value.Value
}

// evalItem returns what the current record contributes. For count that is 1.
func (a aggregate) evalItem(env *expression.Env) (value.Value, error) {
	if a.argument == nil {
		return value.NewInt(1), nil
	}
	return a.argument.Eval(env)
}

func (a aggregate) accumulateItem(item value.Value, t *accumulator) (err error) {
	switch {
	case a.argument == nil:
		t.value = value.NewInt(t.value.GetInt() + 1)
		return nil
	case a.function == "list":
		t.items = append(t.items, item)
	case item.IsNil():
	case a.function == "sum":
		t.value, err = value.Accumulate(t.value, item)
	case a.function == "min":
		t.value, err = value.SelectExtreme(-1, t.value, item)
	default:
		t.value, err = value.SelectExtreme(1, t.value, item)
	}
	return a.argument.AttachPosition(err)
}

func (a aggregate) getResult(t accumulator) value.Value {
	switch {
	case a.function == "list":
		return value.NewList(t.items)
	case t.value.IsNil() && (a.function == "count" || a.function == "sum"):
		return value.NewInt(0)
	}
	return t.value
}

type grouper struct {
	*grouping
	next         stage
	env          *expression.Env
	groups       map[string]int
	keys         []value.Value
	accumulators []accumulator
	identity     []byte
	memory       memoryTracker
	// ranks has the input rank of each group's first record.
	ranks []int64
	// isInterleaved is true if a group has a record that ranks after the first record of a later group.
	// The order of the input then does not define an order of the groups.
	isInterleaved bool

	// disk is set once the groups exceed recordLimit bytes.
	disk          *diskSorter
	newDiskSorter func(recordLimit int64) *diskSorter
	recordLimit   int64
	isRanked      bool
}

func (g *grouper) recordRank(group int, rank int64) {
	if group == len(g.ranks) {
		g.ranks = append(g.ranks, rank)
	} else if group+1 < len(g.ranks) && rank > g.ranks[group+1] {
		g.isInterleaved = true
	}
}

func (p *evaluation) newGroupStage(next stage) stage {
	g := &grouper{grouping: p.stages.grouping, next: next, env: p.newStageEnv("group"), groups: map[string]int{}, memory: memoryTracker{pos: p.spec.Pos}, newDiskSorter: p.newDiskSorter}
	if len(g.slots) == 0 {
		g.getGroupIndex(nil)
	}
	return g
}

// newStageEnv returns the environment of a sequential stage, which needs only one random key.
func (p *evaluation) newStageEnv(name string) *expression.Env {
	env := p.env.Fork()
	env.SeedRandom(p.program.GetRandomKey(p.spec.Path).DeriveName(name).DeriveIndex(int64(env.Iteration)))
	return env
}

func (g *grouper) getGroupIndex(record []value.Value) int {
	g.identity = appendIdentity(g.identity[:0], record, g.slots)
	group, found := g.groups[string(g.identity)]
	if !found {
		group = len(g.groups)
		g.groups[string(g.identity)] = group
		for _, slot := range g.slots {
			g.keys = append(g.keys, record[slot])
		}
		g.accumulators = append(g.accumulators, make([]accumulator, len(g.aggregates))...)
	}
	return group
}

func (g *grouper) addBatch(batch Batch) error {
	if g.disk != nil {
		return g.spillBatch(batch)
	}
	before := len(g.groups)
	for i := range batch.Count {
		g.env.Fields = batch.GetRecord(i)
		group := g.getGroupIndex(g.env.Fields)
		if batch.Ranks != nil {
			g.recordRank(group, batch.Ranks[i])
		}
		accumulators := g.accumulators[group*len(g.aggregates):]
		for j, aggregate := range g.aggregates {
			item, err := aggregate.evalItem(g.env)
			if err == nil {
				err = aggregate.accumulateItem(item, &accumulators[j])
			}
			if err != nil {
				return attachRecord(err, batch.Shape, g.env.Fields)
			}
		}
	}
	if !slices.ContainsFunc(g.aggregates, func(a aggregate) bool { return a.function == "list" }) {
		batch.Count = len(g.groups) - before
	}
	if batch.Count > 0 {
		g.memory.addRecords(batch.GetRecord(0), int64(batch.Count))
	}
	if limit, isExceeded := g.memory.checkLimit(); isExceeded {
		return g.spillGroups(limit)
	}
	return nil
}

func (g *grouper) finishStream() error {
	if g.disk != nil {
		return g.finishFromDisk()
	}
	for start := 0; start < len(g.groups); start += batchSize {
		batch := Batch{Shape: g.output, Count: min(batchSize, len(g.groups)-start)}
		if g.ranks != nil && !g.isInterleaved {
			batch.Ranks = g.ranks[start : start+batch.Count]
		}
		for group := start; group < start+batch.Count; group++ {
			batch.Values = append(batch.Values, g.keys[group*len(g.slots):][:len(g.slots)]...)
			for j, aggregate := range g.aggregates {
				batch.Values = append(batch.Values, aggregate.getResult(g.accumulators[group*len(g.aggregates)+j]))
			}
		}
		if err := g.next.addBatch(batch); err != nil {
			return err
		}
	}
	return g.next.finishStream()
}
