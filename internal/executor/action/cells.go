package action

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/escape"
	"github.com/hbrun/hbrun/spec"
)

// A cellAppender adds cells to a request whose row, timestamp and TTL have been evaluated.
type cellAppender interface {
	appendCells(*expression.Env, *writeRequest) error
}

// cellTemplatesOption is the cells of a put, if one of them is a mapping of options.
type cellTemplatesOption struct{ *generators.CellTemplates }

func (c *Compiler) compileCellTemplates(scope expression.Scope, table *generators.Table, node *spec.Value) cellTemplatesOption {
	c.warnOfUnknownFamilies(table, node)
	c.checkLiteralColumns(scope, table, node)
	cells, diagnostics := node.AsCells()
	for _, diagnostic := range diagnostics {
		scope.ReportDiagnostic(diagnostic)
	}
	c.requireCellTTL(cells, node.Pos)
	return cellTemplatesOption{generators.CompileCells(scope, cells)}
}

func (o cellTemplatesOption) appendCells(env *expression.Env, request *writeRequest) error {
	cells, err := o.BuildCells(env, request.Row, request.Timestamp)
	request.setCells(&cells)
	return err
}

// A cellsOption is a mapping of column to value.
type cellsOption struct {
	expression.Setting[[]columnValue]
}

type columnValue struct {
	column hbase.Column
	bytes  []byte
}

// EncodeCellValue returns the bytes that a scalar is stored as.
func EncodeCellValue(v value.Value) ([]byte, error) {
	text, err := v.ToText()
	return value.NewText(text).GetBytes(), err
}

func encodeIncrement(v value.Value) ([]byte, error) {
	amount, err := v.ToInt()
	return binary.BigEndian.AppendUint64(nil, uint64(amount)), err
}

func (c *Compiler) compileCells(scope expression.Scope, table *generators.Table, node *spec.Value, encode func(value.Value) ([]byte, error)) *cellsOption {
	c.warnOfUnknownFamilies(table, node)
	c.CheckUnquotedNames(scope, node)
	isValidated := false
	if node != nil && node.Kind == spec.MappingValue {
		c.checkLiteralColumns(scope, table, node)
		_, isValidated = ListLiteralKeys(node)
	}
	return &cellsOption{scope.NewSetting(scope.CompileValue(node), nil, func(v value.Value) ([]columnValue, error) {
		if v.GetKind() != value.MapKind {
			return nil, v.NewTypeError("a mapping of family:qualifier to value")
		}
		cells := make([]columnValue, 0, len(v.GetMap().GetNames()))
		for i, name := range v.GetMap().GetNames() {
			column, err := hbase.ParseColumn(value.NewText(name).GetBytes())
			if err != nil && isValidated {
				return nil, errors.Join(expression.ErrInvalidExpr, err) // checkLiteralColumns has reported it
			} else if err != nil {
				return nil, err
			}
			if item := v.GetMap().GetValueAt(i); !item.IsNil() {
				bytes, err := encode(item)
				if err != nil {
					return nil, fmt.Errorf("%s: %w", escape.FormatBinary(name), err)
				}
				cells = append(cells, columnValue{column, bytes})
			}
		}
		return cells, nil
	})}
}

// checkLiteralColumns reports the literal keys of mapping that are invalid, and records the others.
func (c *Compiler) checkLiteralColumns(scope expression.Scope, table *generators.Table, mapping *spec.Value) {
	for _, pair := range mapping.Mapping {
		name, isLiteral := pair.Key.GetLiteral()
		if !isLiteral {
			continue
		}
		column, err := hbase.ParseColumn([]byte(name))
		if err != nil {
			scope.ReportDiagnostic(pair.Key.NewDiagnostic("%v", err))
			continue
		}
		c.literalColumns[tableColumn{table, name}] = true
		c.literalColumns[tableColumn{table, string(column.Family)}] = true
	}
}

func (o *cellsOption) appendCells(env *expression.Env, request *writeRequest) error {
	cells, err := o.Eval(env)
	if err != nil {
		return err
	}
	for _, cell := range cells {
		request.Cells = request.Cells.AppendKeyValue(request.Row, cell.column.Family, cell.column.Qualifier, request.Timestamp, hbase.TypePut, cell.bytes)
	}
	return nil
}
