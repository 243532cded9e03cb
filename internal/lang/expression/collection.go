package expression

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

func evalNodes(env *Env, nodes []node) []value.Value {
	values := make([]value.Value, len(nodes))
	for i := range nodes {
		values[i] = nodes[i].eval(env)
	}
	return values
}

func newListNode(location site, items []node) node {
	return foldAnySize(node{Type: &Type{Item: mergeMappingTypes(items)}, eval: func(env *Env) value.Value {
		return location.chargeCollection(env, value.NewList(evalNodes(env, items)), len(items))
	}}, items)
}

// mergeMappingTypes returns a type with the members of all items, or nil unless all items are mappings.
func mergeMappingTypes(items []node) *Type {
	if len(items) == 0 {
		return nil
	}
	var names []string
	seen := map[string]bool{}
	for _, item := range items {
		if !item.Type.IsMapping() {
			return nil
		}
		for _, member := range item.Type.Members {
			if !seen[member.Name] {
				seen[member.Name], names = true, append(names, member.Name)
			}
		}
	}
	return NewMappingType(names...)
}

// ItemsPerEntry is the memory cost, in units of ItemSize, of one entry of a mapping that does not share its Shape.
const ItemsPerEntry = 4

// A mapEntry is a compiled key and value. getPos is a function because computing a position is expensive.
type mapEntry struct {
	key, value node
	getPos     func() spec.Pos
}

func (p mapEntry) evalKey(env *Env) string {
	name, err := p.key.eval(env).ToText()
	if err != nil {
		panic(evalPanic{p.getPos().NewDiagnostic("invalid mapping key: %v", err)})
	}
	return name
}

func (p mapEntry) newDuplicateDiagnostic(name string) *spec.Diagnostic {
	return p.getPos().NewDiagnostic("duplicate key %s: an earlier key evaluates to the same bytes", value.NewText(name))
}

func (c *compiler) compileMapLiteral(n *ast.MapNode) node {
	entries := make([]mapEntry, len(n.Pairs))
	for i, entry := range n.Pairs {
		entry := entry.(*ast.PairNode)
		entries[i] = mapEntry{key: c.compileNode(entry.Key), value: c.compileNode(entry.Value), getPos: c.getSite(entry.Key).getPos}
	}
	return c.compileMapping(c.getSite(n), entries)
}

func (c *compiler) compileMapping(location site, entries []mapEntry) node {
	hasDynamicKey := func(p mapEntry) bool {
		if !p.key.isConstant {
			return true
		}
		_, err := p.key.eval(nil).ToText()
		return err != nil
	}
	if slices.ContainsFunc(entries, hasDynamicKey) {
		return node{eval: func(env *Env) value.Value {
			var builder value.MapBuilder
			for _, p := range entries {
				if name := p.evalKey(env); !builder.SetValue(name, p.value.eval(env)) {
					panic(evalPanic{p.newDuplicateDiagnostic(name)})
				}
			}
			return location.chargeCollection(env, builder.BuildValue(), len(entries)*ItemsPerEntry)
		}}
	}
	members, values := make([]Member, len(entries)), make([]node, len(entries))
	seen := make(map[string]bool)
	for i, p := range entries {
		members[i], values[i] = Member{Name: p.evalKey(nil), Type: p.value.Type}, p.value
		if seen[members[i].Name] && !c.Diagnostics.IsFull() {
			c.ReportDiagnostic(p.newDuplicateDiagnostic(members[i].Name))
		}
		seen[members[i].Name] = true
	}
	t := &Type{Members: members}
	shape := value.NewShape(t.ListMemberNames()...)
	return foldAnySize(node{Type: t, eval: func(env *Env) value.Value {
		return location.chargeCollection(env, shape.NewMapping(evalNodes(env, values)...), len(values))
	}}, values)
}
