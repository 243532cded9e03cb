package action

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// FormatColumn returns family:qualifier, or the family alone for a whole family.
func FormatColumn(column hbase.Column) string {
	if column.WholeFamily {
		return string(column.Family)
	}
	return string(column.Family) + ":" + string(column.Qualifier)
}

// compileList compiles a value that may also be an inline dataset.
func compileList(scope expression.Scope, program *generators.Program, node *spec.Value) *expression.Expr {
	if node == nil || node.AsDataset == nil {
		return scope.CompileValue(node)
	}
	list, diagnostics := node.AsDataset()
	*scope.Diagnostics = append(*scope.Diagnostics, diagnostics...)
	return program.CompileSource(scope, list).ToExpr()
}

// listItems treats a single value as a list of one item.
func listItems(v value.Value) []value.Value {
	if v.GetKind() == value.ListKind {
		return v.GetItems()
	}
	return []value.Value{v}
}

func (c *Compiler) compileColumns(scope expression.Scope, program *generators.Program, table *generators.Table, node *spec.Value) expression.Setting[[]hbase.Column] {
	if node != nil && node.Kind != spec.MappingValue {
		c.warnOfUnknownFamilies(table, node)
	}
	return scope.NewSetting(compileList(scope, program, node), nil, convertColumns)
}

func convertColumns(v value.Value) ([]hbase.Column, error) {
	var columns []hbase.Column
	for _, item := range listItems(v) {
		name, err := EncodeCellValue(item)
		if err != nil {
			return nil, item.NewTypeError("a family or a column (one that ends in a colon needs quotes)")
		}
		column, err := hbase.ParseSelector(name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	if len(columns) == 0 {
		// HBase would select the whole row, which would make a delete of no columns destructive.
		return nil, errors.New("columns is empty; omit it to select the whole row")
	}
	return columns, nil
}

// selectsWholeFamily is also true for no columns, which select the whole row.
func selectsWholeFamily(columns []hbase.Column) bool {
	return len(columns) == 0 || slices.ContainsFunc(columns, func(column hbase.Column) bool { return column.WholeFamily })
}

// removeRedundantColumns removes the columns of a family that is also selected as a whole.
func removeRedundantColumns(columns []hbase.Column) []hbase.Column {
	if len(columns) < 2 || !selectsWholeFamily(columns) {
		return columns
	}
	return slices.DeleteFunc(slices.Clone(columns), func(column hbase.Column) bool {
		return !column.WholeFamily && slices.ContainsFunc(columns, func(other hbase.Column) bool {
			return other.WholeFamily && bytes.Equal(other.Family, column.Family)
		})
	})
}

// warnOfUnknownFamilies reports only a warning, because a step may expect HBase's exception.
func (c *Compiler) warnOfUnknownFamilies(table *generators.Table, columns *spec.Value) {
	if table == nil || columns == nil || c.finished {
		return
	}
	names := []*spec.Template{columns.Scalar}
	for _, pair := range columns.Mapping {
		names = append(names, pair.Key)
	}
	for _, item := range columns.List {
		names = append(names, item.Scalar)
	}
	for _, name := range names {
		if name == nil {
			continue
		}
		literal, isLiteral := name.GetLiteral()
		family, _, _ := strings.Cut(literal, ":")
		if hint := c.getFamilyHint(table, family); isLiteral && hint != "" {
			c.Warnings.Add(name.NewDiagnostic("table %s has no family %q, so HBase will reject this request", table.Name.Text, family).WithHint(hint))
		}
	}
}
