package action

import (
	"cmp"
	"errors"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// A checkOption is the condition of a write.
type checkOption struct {
	column expression.Setting[hbase.Column]
	equals expression.Setting[[]byte]
	absent expression.Setting[bool]
	filter expression.Setting[filter.Filter]
}

func (c *Compiler) compileCheck(scope expression.Scope, node *spec.Check) *checkOption {
	if node == nil {
		return nil
	}
	check := &checkOption{filter: compileFilter(scope, node.Filter)}
	check.column = CompileSetting(scope, node.Column, hbase.Column{}, func(v value.Value) (hbase.Column, error) {
		name, err := EncodeCellValue(v)
		if err != nil {
			return hbase.Column{}, err
		}
		return hbase.ParseColumn(name)
	})
	check.equals = CompileSetting(scope, node.Equals, nil, func(v value.Value) ([]byte, error) {
		if v.IsNil() {
			return nil, nil // a read returns nil for a missing cell, so nil requires that it is still missing
		}
		return EncodeCellValue(v)
	})
	if node.Equals != nil {
		c.CheckUnquotedNames(scope, &spec.Value{Pos: node.Equals.Pos, Scalar: node.Equals})
	}
	check.absent = CompileSetting(scope, node.Absent, false, func(v value.Value) (bool, error) {
		absent, err := v.ToBool()
		if err == nil && !absent {
			err = errors.New("absent can only be true; to require that a column exists, use a check with a filter")
		}
		return absent, err
	})
	usesColumn := check.column.IsSet() && check.equals.IsSet() != check.absent.IsSet() && !check.filter.IsSet()
	usesFilter := check.filter.IsSet() && !check.column.IsSet() && !check.equals.IsSet() && !check.absent.IsSet()
	if !usesColumn && !usesFilter && !node.HasErrors {
		scope.ReportDiagnostic(node.NewDiagnostic("a check is {column, equals}, {column, absent: true} or {filter}"))
	}
	if usesFilter {
		c.RequireFeature(target.FilterCheck, node.Filter.Pos)
	}
	return check
}

// evalCheck returns nil for a write without a check.
func (o *checkOption) evalCheck(env *expression.Env) (*hbase.Check, error) {
	if o == nil {
		return nil, nil
	}
	column, columnErr := o.column.Eval(env)
	equals, equalsErr := o.equals.Eval(env)
	_, absentErr := o.absent.Eval(env)
	parsed, filterErr := o.filter.Eval(env)
	if o.filter.IsSet() && parsed == nil && filterErr == nil {
		filterErr = o.filter.AttachPosition(errors.New("the filter of a check is empty"))
	}
	return &hbase.Check{Family: column.Family, Qualifier: column.Qualifier, Value: equals, Filter: parsed}, cmp.Or(columnErr, equalsErr, absentErr, filterErr)
}
