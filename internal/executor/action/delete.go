package action

import (
	"cmp"
	"fmt"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

func (c *Compiler) compileDelete(scope expression.Scope, node *spec.Delete) Action {
	options := c.compileWriteOptions(scope, &node.RowWrite, node.Row)
	if node.Check != nil {
		c.RequireFeature(target.CheckedDelete, node.Check.Pos)
	}
	return options.newWriteAction(hbase.Delete, c.compileDeleteCells(scope, options.table.getStaticTable(), &node.DeleteCells))
}

func (c *Compiler) compileDeleteCells(scope expression.Scope, table *generators.Table, node *spec.DeleteCells) cellsFunc {
	maxTimestamp := CompileSetting(scope, node.Timestamp, hbase.LatestTimestamp, generators.ConvertTimestamp)
	columns := c.compileColumns(scope, c.Program, table, node.Columns)
	version := CompileSetting(scope, node.Version, 0, func(v value.Value) (int64, error) {
		if text, _ := v.ToText(); text == "latest" {
			return hbase.LatestTimestamp, nil
		}
		return generators.ConvertTimestamp(v)
	})
	if version.IsSet() {
		c.RequireFeature(target.DeleteVersion, node.Version.Pos)
		if node.Timestamp != nil {
			scope.ReportDiagnostic(node.Version.NewDiagnostic("a delete has timestamp (that version and older) or version (only that version), not both"))
		}
		timestamp, isVersionConstant := version.GetConstant()
		selected, areColumnsConstant := columns.GetConstant()
		if isVersionConstant && areColumnsConstant && timestamp == hbase.LatestTimestamp && selectsWholeFamily(selected) {
			scope.ReportDiagnostic(newLatestVersionError(node))
		}
	}
	return func(env *expression.Env, request *writeRequest) error {
		timestamp, timestampErr := maxTimestamp.Eval(env)
		selected, columnsErr := columns.Eval(env)
		err := cmp.Or(timestampErr, columnsErr)
		if err != nil {
			return err
		}
		request.Timestamp = timestamp
		columnMarker, familyMarker := hbase.TypeDeleteColumn, hbase.TypeDeleteFamily
		if version.IsSet() {
			columnMarker, familyMarker = hbase.TypeDeleteVersion, hbase.TypeDeleteFamilyVersion
			timestamp, err = version.Eval(env)
			if err != nil {
				return err
			}
			if timestamp == hbase.LatestTimestamp && selectsWholeFamily(selected) {
				return newLatestVersionError(node)
			}
			if len(selected) == 0 {
				if request.table.familiesErr != nil {
					return fmt.Errorf("a delete with version and without columns requires the table's families: %w", request.table.familiesErr)
				}
				for _, family := range request.table.GetFamilies() {
					selected = append(selected, hbase.Column{Family: []byte(family.Name), WholeFamily: true})
				}
			}
		}
		for _, column := range selected {
			marker := columnMarker
			if column.WholeFamily {
				marker = familyMarker
			}
			request.Cells = request.Cells.AppendKeyValue(request.Row, column.Family, column.Qualifier, timestamp, marker, nil)
		}
		return nil
	}
}

func newLatestVersionError(node *spec.DeleteCells) *spec.Diagnostic {
	return node.Version.NewDiagnostic("HBase deletes the latest version only of a column, not of a family or a row").WithHint("name each family:qualifier under columns")
}
