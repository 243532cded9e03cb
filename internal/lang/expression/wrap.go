package expression

import "github.com/hbrun/hbrun/internal/lang/value"

// WrapInt returns the lowest bits of n as a signed integer, like a cast in Java.
func WrapInt(n int64, bits int) value.Value { return value.NewInt(n << (64 - bits) >> (64 - bits)) }

var wrappingOperations = map[string]func(a, b int64) int64{
	"+": func(a, b int64) int64 { return a + b },
	"-": func(a, b int64) int64 { return a - b },
	"*": func(a, b int64) int64 { return a * b },
}

// getOperation returns the implementation of an operator, which wraps inside the arguments of a function with WrapBits.
func (c *compiler) getOperation(operator string) operation {
	exact, wrapping, bits := operations[operator], wrappingOperations[operator], c.wrapBits
	if bits == 0 || wrapping == nil {
		return exact
	}
	return func(a, b value.Value) (value.Value, error) {
		if a.GetKind() == value.IntKind && b.GetKind() == value.IntKind {
			return WrapInt(wrapping(a.GetInt(), b.GetInt()), bits), nil
		}
		return exact(a, b)
	}
}

// newNegationEvaluator implements unary minus, which wraps like the operators of getOperation.
func (c *compiler) newNegationEvaluator(location site, operand node) evaluator {
	bits := c.wrapBits
	return func(env *Env) value.Value {
		v := operand.eval(env)
		if bits != 0 && v.GetKind() == value.IntKind {
			return WrapInt(-v.GetInt(), bits)
		}
		return location.mustValue(value.Negate(v))
	}
}
