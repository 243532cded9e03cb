package expression

import (
	"fmt"

	"github.com/expr-lang/expr/ast"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/suggest"
	"github.com/hbrun/hbrun/spec"
)

func (c *compiler) compileMember(n *ast.MemberNode) node {
	if name := getEnvIdentifier(n.Node, n.Property); name != nil {
		if n.Optional && !c.HasUnknownFields && !c.isInScope(name.Value) {
			return newConstantNode(value.Nil)
		}
		return c.compileIdentifier(name)
	}
	location, receiver, property := c.getSite(n), c.compileReceiver(n.Node), c.compileNode(n.Property)
	if compute := findComputedMember(receiver.Type, property); compute != nil {
		return node{eval: func(env *Env) value.Value {
			member, err := compute(env)
			if err != nil {
				location.abortEvaluation(err)
			}
			return member
		}}
	}
	optional := isOptional(n)
	return foldAnySize(node{Type: c.inferMemberType(n, receiver, property), eval: func(env *Env) value.Value {
		container := receiver.eval(env)
		if optional && container.IsNil() {
			return container
		}
		return getMember(location, container, property.eval(env), n.Optional)
	}}, []node{receiver, property})
}

func findComputedMember(receiver *Type, property node) func(*Env) (value.Value, error) {
	if !receiver.IsMapping() || !property.isConstant || property.eval(nil).GetKind() != value.TextKind {
		return nil
	}
	for _, member := range receiver.Members {
		if member.Name == property.eval(nil).GetText() {
			return member.Compute
		}
	}
	return nil
}

// isOptional reports whether the member access n, or an earlier one in its chain, uses the ?. operator.
func isOptional(n ast.Node) bool {
	member, ok := n.(*ast.MemberNode)
	return ok && (member.Optional || isOptional(member.Node))
}

func (c *compiler) inferMemberType(n *ast.MemberNode, receiver, property node) *Type {
	if name, ok := n.Property.(*ast.StringNode); ok && receiver.Type == nil {
		c.Globals.MarkReferenced(name.Value)
	}
	if !receiver.Type.IsMapping() || !property.isConstant || property.eval(nil).GetKind() != value.TextKind {
		if receiver.Type.GetItemType() == nil { // the items of a list report their own uses
			receiver.Type.markUsed("")
		}
		return receiver.Type.GetItemType()
	}
	name := property.eval(nil).GetText()
	receiver.Type.markUsed(name)
	for _, member := range receiver.Type.Members {
		if member.Name == name {
			return member.Type
		}
	}
	if !n.Optional && !c.Diagnostics.IsFull() {
		c.ReportDiagnostic(newUnknownMemberDiagnostic(c.getSite(n), name, receiver.Type.ListMemberNames()))
	}
	return nil
}

func newUnknownMemberDiagnostic(location site, name string, names []string) *spec.Diagnostic {
	return location.newDiagnostic("unknown member %s", value.NewText(name)).WithHint(suggest.FormatHint(name, names))
}

func getMember(location site, container, property value.Value, optional bool) value.Value {
	container = container.RestoreText()
	switch {
	case container.GetKind() == value.MapKind:
		name, err := property.ToText()
		if err != nil {
			location.abortEvaluation(err)
		}
		member, found := container.GetMap().LookupValue(name)
		if !found && !optional && !container.GetMap().GetShape().IsSparse {
			panic(evalPanic{newUnknownMemberDiagnostic(location, name, container.GetMap().GetNames())})
		}
		return member
	case !property.IsNumber() || container.GetKind() != value.ListKind && container.GetKind() != value.TextKind:
		location.abortEvaluation(fmt.Errorf("cannot read %s of %s", property, container.FormatWithKind()))
	}
	requested, err := property.ToInt()
	if err != nil {
		location.abortEvaluation(err)
	}
	index, length := requested, getLength(container)
	if index < 0 {
		index += length
	}
	switch {
	case (index < 0 || index >= length) && optional:
		return value.Nil
	case index < 0 || index >= length:
		location.abortEvaluation(fmt.Errorf("index %d is out of range: the length is %d", requested, length))
	case container.GetKind() == value.TextKind:
		return value.NewInt(int(container.GetText()[index]))
	}
	return container.GetItem(int(index))
}

func getLength(v value.Value) int64 {
	if v.GetKind() == value.TextKind {
		return int64(len(v.GetText()))
	}
	return int64(v.GetLength())
}

// itemsPerStep is the number of items whose size a slice operation sums in one step.
const itemsPerStep = 8

func (c *compiler) compileSlice(n *ast.SliceNode) node {
	location, receiver := c.getSite(n), c.compileNode(n.Node)
	inputs := []node{receiver}
	compileBound := func(boundNode ast.Node, lengthFactor int64) func(*Env, int64) int64 {
		if boundNode == nil {
			return func(_ *Env, length int64) int64 { return length * lengthFactor }
		}
		compiled := c.compileNode(boundNode)
		inputs = append(inputs, compiled)
		return func(env *Env, length int64) int64 {
			index, err := compiled.eval(env).ToInt()
			if err != nil {
				location.abortEvaluation(err)
			}
			if index < 0 {
				index += length
			}
			return min(max(index, 0), length)
		}
	}
	from, to := compileBound(n.From, 0), compileBound(n.To, 1)
	return foldConstant(node{Type: receiver.Type, eval: func(env *Env) value.Value {
		sequence := receiver.eval(env).RestoreText()
		if sequence.IsNil() && n.Optional {
			return sequence
		}
		if sequence.GetKind() != value.TextKind && sequence.GetKind() != value.ListKind {
			location.abortEvaluation(sequence.NewTypeError("text or a list"))
		}
		start := from(env, getLength(sequence))
		end := max(start, to(env, getLength(sequence)))
		if sequence.GetKind() == value.TextKind {
			return value.NewText(sequence.GetText()[start:end])
		}
		if !sequence.IsRange() {
			env.chargeSteps(location, int(end-start)/itemsPerStep)
		}
		return sequence.SliceItems(int(start), int(end))
	}}, inputs...)
}
