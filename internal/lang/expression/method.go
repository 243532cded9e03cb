package expression

import (
	"fmt"
	"reflect"

	"github.com/expr-lang/expr/ast"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// compileMethodCall compiles a call of a method of time.Time or time.Duration, as expr allows.
func (c *compiler) compileMethodCall(callee *ast.MemberNode, argumentNodes []ast.Node) node {
	location, receiverNode, arguments := c.getSite(callee), c.compileNode(callee.Node), c.compileNodes(argumentNodes)
	name := callee.Property.(*ast.StringNode).Value
	return node{eval: func(env *Env) value.Value {
		receiver := receiverNode.eval(env)
		var method reflect.Value
		switch receiver.GetKind() {
		case value.TimeKind, value.DurationKind:
			method = reflect.ValueOf(receiver.ToNative()).MethodByName(name)
		case value.NilKind:
			if isOptional(callee) {
				return receiver
			}
		}
		// Local is rejected because its result depends on the host's time zone.
		if !method.IsValid() || method.Type().NumOut() != 1 || name == "Local" {
			location.abortEvaluation(fmt.Errorf("%s has no method %s", receiver.FormatWithKind(), name))
		}
		natives := make([]reflect.Value, len(arguments))
		for i, argument := range evalNodes(env, arguments) {
			natives[i] = reflect.ValueOf(argument.ToNative())
		}
		v := location.mustValue(callMethod(method, name, natives))
		env.chargeMemory(location, int(v.EstimateSize()))
		return v
	}}
}

func callMethod(method reflect.Value, name string, arguments []reflect.Value) (value.Value, error) {
	isValid := method.Type().NumIn() == len(arguments)
	for i := 0; isValid && i < len(arguments); i++ {
		isValid = arguments[i].IsValid() && arguments[i].Type() == method.Type().In(i)
	}
	if !isValid {
		return value.Nil, fmt.Errorf("invalid arguments for %s, whose signature is %s", name, method.Type())
	}
	return value.FromNative(method.Call(arguments)[0].Interface()), nil
}
