package action

import (
	"slices"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/spec"
)

// A keyOption is a row key, or a mapping of its fields.
type keyOption struct {
	expr         *expression.Expr
	allowPartial bool
	// template and variables serve traceKey.
	template  *spec.Template
	variables []expression.Variable
}

func (c *Compiler) compileKey(scope expression.Scope, table *generators.Table, node *spec.Value, allowPartial bool) keyOption {
	option := keyOption{expr: scope.CompileValue(node), allowPartial: allowPartial, variables: slices.Clone(scope.Bindings)}
	if node != nil {
		option.template = node.Scalar
	}
	c.checkKey(scope, table, node, allowPartial)
	return option
}

// checkKey reports the errors of a key that are visible at compile time.
func (c *Compiler) checkKey(scope expression.Scope, table *generators.Table, node *spec.Value, allowPartial bool) {
	c.CheckUnquotedNames(scope, node)
	if table == nil || node == nil || node.Kind != spec.MappingValue {
		return
	}
	if fields, ok := ListLiteralKeys(node); ok {
		table.CheckKey(scope, node.Pos, fields, allowPartial)
	}
}

// ListLiteralKeys returns the keys of a mapping, or false if one has a placeholder.
func ListLiteralKeys(mapping *spec.Value) ([]string, bool) {
	keys := make([]string, len(mapping.Mapping))
	for i, pair := range mapping.Mapping {
		key, isLiteral := pair.Key.GetLiteral()
		if !isLiteral {
			return nil, false
		}
		keys[i] = key
	}
	return keys, true
}

// evalKey returns the zero Key if the option was omitted.
func (o keyOption) evalKey(env *expression.Env, table *Table) (generators.Key, error) {
	if o.expr == nil {
		return generators.Key{}, nil
	}
	v, err := o.expr.Eval(env)
	if err != nil {
		return generators.Key{}, err
	}
	key, err := table.BuildKey(env, v, o.allowPartial)
	return key, generators.AttachPosition(o.expr.Pos, err)
}
