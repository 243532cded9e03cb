package inverse

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// itemTemplates are applied to each item of a list or a mapping. The value of their term is a list with the value of
// each template for each item.
type itemTemplates struct {
	// key is nil for a call of map.
	key, item *term
	templates []*template
}

// pointerRenamer replaces # by an identifier, so that a part of a predicate can be compiled on its own.
type pointerRenamer struct{}

const pointerName = "#"

func (pointerRenamer) Visit(node *ast.Node) {
	if _, isPointer := (*node).(*ast.PointerNode); isPointer {
		ast.Patch(node, &ast.IdentifierNode{Value: pointerName})
	}
}

func (b *Builder) buildMap(n namespace, t *term, arguments []ast.Node) *term {
	predicate, isPredicate := arguments[len(arguments)-1].(*ast.PredicateNode)
	if !isPredicate || ast.Find(predicate.Node, func(node ast.Node) bool {
		_, isNested := node.(*ast.PredicateNode)
		pointer, isPointer := node.(*ast.PointerNode)
		return isNested || isPointer && pointer.Name != ""
	}) != nil {
		return b.addTerm(t)
	}
	ast.Walk(&predicate.Node, pointerRenamer{})
	item := b.addInput(pointerName)
	body := &template{term: b.buildNode(n.withLocal(pointerName, item), predicate.Node), slot: b.allocateSlot(), encoding: asValue}
	t.operation, t.kind, t.args, t.items = itemsOperation, value.ListKind, b.buildNodes(n, arguments[0]), &itemTemplates{item: item, templates: []*template{body}}
	return b.addTerm(t)
}

// planItem returns the steps that compute one item from the values of its templates, and whether they can.
func (p *planner) planItem(from origin, items *itemTemplates) (nested *planner, hasKey, isComplete bool) {
	nested = p.forkPlanner()
	for _, template := range items.templates {
		nested.addTemplateEquation(from, template)
	}
	nested.solveEquations()
	inputs := listTemplateInputs(items.templates)
	hasKey, usesKey := nested.known[items.key], slices.Contains(inputs, items.key)
	if !slices.Contains(inputs, items.item) {
		nested.assembleLeaf(items.item) // only the keys of a mapping are stored
		return nested, hasKey, hasKey
	}
	return nested, hasKey, nested.assembleLeaf(items.item) && hasKey == usesKey
}

func (p *planner) expandItems(e equation) bool {
	t, items := e.term, e.term.items
	nested, hasKey, isComplete := p.planItem(e.origin, items)
	if !isComplete {
		return false
	}
	width := len(items.templates)
	p.equations = append(p.equations, equation{origin: e.origin, term: t.args[0], loss: max(e.loss, ambiguityLoss), read: func(env *workspace) (value.Value, error) {
		stored := env.Fields[t.slot]
		if stored.GetKind() != value.ListKind {
			return stored, stored.NewTypeError("a list")
		}
		var keys, values []value.Value
		for templateValues := range slices.Chunk(stored.GetItems(), width) {
			for i, template := range items.templates {
				env.Fields[template.slot] = templateValues[i]
			}
			if mismatch := runSteps(env, nested.steps); mismatch != nil {
				return value.Nil, mismatch
			}
			values = append(values, env.Fields[items.item.slot])
			if hasKey {
				keys = append(keys, env.Fields[items.key.slot])
			}
		}
		return collectItems(keys, values)
	}})
	return true
}

// collectItems returns a list if there are no keys or the keys are the indexes, and otherwise a mapping.
func collectItems(keys, values []value.Value) (value.Value, error) {
	list, isUsed := make([]value.Value, len(keys)), make([]bool, len(keys))
	for i, key := range keys {
		if index := key.GetInt(); key.GetKind() == value.IntKind && index >= 0 && index < int64(len(list)) {
			list[index], isUsed[index] = values[i], true
		}
	}
	if keys == nil {
		return value.NewList(values), nil
	} else if !slices.Contains(isUsed, false) {
		return value.NewList(list), nil
	}
	var mapping value.MapBuilder
	for i, key := range keys {
		name, err := key.ToText()
		if err != nil || !mapping.SetValue(name, values[i]) {
			return value.Nil, cmp.Or(err, fmt.Errorf("several items have the key %s", key))
		}
	}
	return mapping.BuildValue(), nil
}

// planItemVerification compares the stored values of an each with those that its collection produces, in any order.
func (p *planner) planItemVerification(group *Group) {
	t, from := group.each, origin{group: group}
	p.computeTerms(from, t.args[0])
	nested := p.forkPlanner()
	nested.known[t.items.key], nested.known[t.items.item] = true, true
	for _, template := range group.templates {
		nested.computeTerms(from, template.reads...)
	}
	p.addStep(from, func(env *workspace) error {
		remaining := map[string]bool{}
		for values := range slices.Chunk(env.Fields[t.slot].GetItems(), len(group.templates)) {
			remaining[group.formatItem(env, values)] = true
		}
		matchedCount, values := 0, make([]value.Value, len(group.templates))
		err := visitItems(env.Fields[t.args[0].slot], func(key, item value.Value) (err error) {
			env.Fields[t.items.key.slot], env.Fields[t.items.item.slot] = key, item
			if mismatch := runSteps(env, nested.steps); mismatch != nil {
				return mismatch
			}
			for i, template := range group.templates {
				values[i], err = template.encodeValue(env)
				if err != nil || values[0].IsNil() {
					return err
				}
			}
			identity := group.formatItem(env, values)
			isNew, isStored := remaining[identity]
			if !isStored {
				return fmt.Errorf("the item %s with the key %s is not stored as %s", item, key, value.NewList(values))
			}
			if isNew {
				remaining[identity], matchedCount = false, matchedCount+1
			}
			return nil
		})
		if err == nil && matchedCount < len(remaining) {
			return fmt.Errorf("%d cells are stored, but the items produce %d", len(remaining), matchedCount)
		}
		return err
	})
}

func (g *Group) formatItem(env *workspace, values []value.Value) string {
	var identity []byte
	for i, template := range g.templates {
		identity = template.appendIdentity(env, identity, values[i])
	}
	return string(identity)
}

func visitItems(collection value.Value, visit func(key, item value.Value) error) (err error) {
	switch collection.GetKind() {
	case value.NilKind:
	case value.ListKind:
		for i := 0; err == nil && i < collection.GetLength(); i++ {
			err = visit(value.NewInt(i), collection.GetItem(i))
		}
	case value.MapKind:
		for i := 0; err == nil && i < len(collection.GetMap().GetNames()); i++ {
			err = visit(value.NewText(collection.GetMap().GetNames()[i]), collection.GetMap().GetValueAt(i))
		}
	default:
		err = collection.NewTypeError("a list or a mapping")
	}
	return err
}
