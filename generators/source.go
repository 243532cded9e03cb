package generators

import (
	"context"
	"slices"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// A Source is a compiled dataset or list. It regenerates its items on each use.
type Source struct {
	Pos          spec.Pos
	Dependencies expression.Dependencies
	// Item is the static type of the items.
	Item *expression.Type
	// Size is the number of items, or zero if it is unknown at compile time.
	Size int64
	// HasOrder is true if the dataset or its from chain has an order stage.
	HasOrder bool
	// Limits has the position of each limit stage in the dataset and its from chain, innermost first.
	Limits []spec.Pos
	// ScanOrigin is set if the from chain starts at a scan.
	ScanOrigin *ScanOrigin

	stream func(*expression.Env, sink) error
	// list, if not nil, returns all items faster than collecting the stream.
	list func(*expression.Env) (value.Value, error)
	// selectsValues marks a stream of plain values that may be mappings.
	selectsValues bool
	named         *namedDataset
}

// CompileSource compiles a list. It returns nil if list is nil.
func (p *Program) CompileSource(scope expression.Scope, list *spec.List) *Source {
	switch {
	case list == nil:
		return nil
	case list.Dataset != nil:
		return p.compileDataset(scope, list.Dataset)
	case list.Items != nil:
		for _, item := range list.Items.List {
			if item != nil && item.Kind == spec.MappingValue {
				scope.CheckUnquotedValue(item)
			}
		}
		return NewListSource(scope.CompileValue(list.Items))
	case list.Expression == nil:
		return NewListSource(expression.NewInvalidExpr())
	}
	if named := p.lookupDataset(scope, list.Expression); named != nil {
		reference := *named.source
		reference.Pos = list.Pos
		return &reference
	}
	return NewListSource(scope.CompileExpression(list.Expression))
}

// CompileLoopSource compiles one entry of for or each and validates its variable name. The result is never nil.
func (p *Program) CompileLoopSource(scope expression.Scope, entry spec.Entry[*spec.List]) *Source {
	scope.CheckName(entry.Name)
	if entry.Value == nil {
		return NewListSource(expression.NewInvalidExpr())
	}
	return p.CompileSource(scope, entry.Value)
}

// lookupDataset returns the dataset whose name is the entire expression, or nil. Such a reference can be streamed
// without materializing the dataset.
func (p *Program) lookupDataset(scope expression.Scope, name *spec.Expression) *namedDataset {
	_, isField := scope.LookupField(name.Source)
	if _, isBinding := scope.LookupBinding(name.Source); isField || isBinding {
		return nil
	}
	if found := p.resolveGlobal(name.Source, name.Pos); found != nil {
		return found.dataset
	}
	return nil
}

// NewListSource returns a source for an expression whose value is a list.
func NewListSource(list *expression.Expr) *Source {
	source := &Source{Pos: list.Pos, Dependencies: list.Dependencies, Item: list.Type.GetItemType()}
	if known, ok := list.GetConstantValue(); ok && known.GetKind() == value.ListKind {
		source.Size = int64(known.GetLength())
	}
	source.list = func(env *expression.Env) (value.Value, error) {
		items, err := list.Eval(env)
		if err == nil && items.GetKind() != value.ListKind {
			err = list.AttachPosition(items.NewTypeError("a list or a dataset"))
		}
		if err != nil {
			return value.Nil, err
		}
		return unifyShapes(list.Pos, items)
	}
	source.stream = func(env *expression.Env, emit sink) error {
		items, err := source.list(env)
		if err != nil {
			return err
		}
		return streamList(env.Context, items, emit)
	}
	return source
}

// unifyShapes converts a list of mappings to one shape, with nil for missing fields.
func unifyShapes(pos spec.Pos, items value.Value) (value.Value, error) {
	if items.GetLength() < 2 {
		return items, nil
	}
	var names []string
	seen, hasSameShape := map[string]bool{}, true
	for i := range items.GetLength() {
		if items.GetItem(i).GetKind() != value.MapKind {
			return items, nil
		}
		if mapping := items.GetItem(i).GetMap(); i == 0 || mapping.GetShape() != items.GetItem(0).GetMap().GetShape() {
			hasSameShape = hasSameShape && (i == 0 || slices.Equal(names, mapping.GetNames()))
			for _, name := range mapping.GetNames() {
				if !seen[name] {
					seen[name], names = true, append(names, name)
				}
			}
		}
	}
	if hasSameShape {
		return items, nil
	}
	if err := (&memoryTracker{pos: pos}).trackRecords(make([]value.Value, len(names)), int64(items.GetLength())); err != nil {
		return value.Nil, err
	}
	values := make([]value.Value, 0, len(names)*items.GetLength())
	for _, item := range items.GetItems() {
		for _, name := range names {
			field, _ := item.GetMap().LookupValue(name)
			values = append(values, field)
		}
	}
	return value.NewRankedList(newRecordShape(names).NewMappings(values, items.GetLength()), items.GetRanks()), nil
}

// streamList streams a list returned by unifyShapes.
func streamList(ctx context.Context, items value.Value, emit sink) error {
	shape := plainShape
	if items.GetLength() > 0 && items.GetItem(0).GetKind() == value.MapKind &&
		!slices.ContainsFunc(items.GetItems(), func(item value.Value) bool { return item.GetKind() != value.MapKind }) {
		shape = newRecordShape(items.GetItem(0).GetMap().GetNames())
	}
	for start := 0; start < items.GetLength(); start += batchSize {
		batch := Batch{Shape: shape, Count: min(batchSize, items.GetLength()-start)}
		if ranks := items.GetRanks(); ranks != nil {
			batch.Ranks = ranks[start : start+batch.Count]
		}
		batch.Values = make([]value.Value, 0, batch.Count*len(shape.Names))
		for i := range batch.Count {
			if item := items.GetItem(start + i); shape == plainShape {
				batch.Values = append(batch.Values, item)
			} else {
				for field := range shape.Names {
					batch.Values = append(batch.Values, item.GetMap().GetValueAt(field))
				}
			}
		}
		if err := emit(batch); err != nil {
			return err
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
	}
	return nil
}

// StreamItems emits the items, as records or as plain values.
func (s *Source) StreamItems(env *expression.Env, emit func(Batch) error) error {
	return s.stream(env, emit)
}

// StreamRecords is like StreamItems, but plain values that are mappings become records.
func (s *Source) StreamRecords(env *expression.Env, emit func(Batch) error) error {
	if !s.selectsValues {
		return s.stream(env, emit)
	}
	items, err := s.collectStream(env)
	if err != nil {
		return err
	}
	records, err := unifyShapes(s.Pos, items)
	if err != nil {
		return err
	}
	return streamList(env.Context, records, emit)
}

// CollectItems returns all items as a list.
func (s *Source) CollectItems(env *expression.Env) (value.Value, error) {
	if s.list != nil {
		return s.list(env)
	}
	return s.collectStream(env)
}

func (s *Source) collectStream(env *expression.Env) (value.Value, error) {
	var items []value.Value
	var ranks []int64
	err := s.streamWithMemoryLimit(env, func(batch Batch) error {
		items, ranks = append(items, batch.GetItems()...), append(ranks, batch.Ranks...)
		return nil
	})
	return value.NewRankedList(items, ranks), err
}

// ToExpr returns an expression that evaluates to the list of items.
func (s *Source) ToExpr() *expression.Expr {
	return expression.NewComputedExpr(s.Pos, &expression.Type{Item: s.Item}, s.Dependencies, s.CollectItems)
}
