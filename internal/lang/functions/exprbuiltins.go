package functions

import (
	"errors"
	"fmt"
	"time"

	"github.com/expr-lang/expr/builtin"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// defineExprBuiltins returns the built-in functions of expr that need only argument conversion.
func defineExprBuiltins() functionTable {
	functions := functionTable{}
	addBuiltins := func(signature function, names ...string) {
		for _, name := range names {
			copied := signature
			copied.Run = func(c call) value.Value { return callExprBuiltin(c, name, c.Args) }
			functions[name] = &copied
		}
	}
	addBuiltins(function{Params: params{ConvertText, ConvertText}, Optional: 1}, "trimPrefix", "trimSuffix")
	addBuiltins(function{Params: params{ConvertText, ConvertText}}, "indexOf", "lastIndexOf", "hasPrefix", "hasSuffix")
	addBuiltins(function{Params: params{ConvertText}}, "toBase64", "fromBase64")
	addBuiltins(function{Params: params{convertZoneName}}, "timezone")
	addBuiltins(function{Params: params{convertFloat}}, "log2")
	addBuiltins(function{Params: params{convertInt, convertInt}}, "bitand", "bitor", "bitxor", "bitnand", "bitshl", "bitshr", "bitushr")
	addBuiltins(function{Params: params{convertInt}}, "bitnot")
	return functions
}

func callExprBuiltin(c call, name string, arguments []value.Value) value.Value {
	builtinFunction, natives := builtin.Builtins[builtin.Index[name]], make([]any, len(arguments))
	for i, argument := range arguments {
		c.ChargeTraversal(argument)
		natives[i] = argument.ToNative()
	}
	v := c.MustValue(callRecovering(func() (any, error) {
		switch {
		case builtinFunction.Fast != nil:
			return builtinFunction.Fast(natives[0]), nil
		case builtinFunction.Safe != nil:
			result, _, err := builtinFunction.Safe(value.MaxTextLength, natives...)
			return result, err
		}
		return builtinFunction.Func(natives...)
	}))
	if v.GetKind() == value.TextKind {
		c.ChargeMemory(len(v.GetText()))
	}
	return c.MustValue(v, v.CheckLimits())
}

// callRecovering calls a library function, and converts its panic on invalid arguments to an error.
func callRecovering(run func() (any, error)) (v value.Value, err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			err = fmt.Errorf("%v", recovered)
		}
	}()
	native, err := run()
	return value.FromNative(native), err
}

func convertZoneName(v value.Value, _ *time.Location) (value.Value, error) {
	if name, _ := v.ToText(); name == "Local" {
		return v, errors.New("the time zone Local depends on the host: use an IANA name such as Europe/Berlin")
	}
	return ConvertText(v, nil)
}
