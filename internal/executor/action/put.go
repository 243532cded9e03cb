package action

import (
	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

func (c *Compiler) compilePut(scope expression.Scope, node *spec.Put) Action {
	options := c.compileWriteOptions(scope, &node.RowWrite, node.Row)
	table := options.table.getStaticTable()
	addCells, record := c.compilePutCells(scope, table, &node.PutCells), scope.CompileValue(node.Record)
	c.CheckUnquotedNames(scope, node.Record)
	switch {
	case node.HasErrors:
	case record != nil && (node.Row != nil || node.Cells != nil):
		scope.ReportDiagnostic(node.Record.NewDiagnostic("a put has either record, or row and cells"))
	case record == nil && (node.Row == nil || node.Cells == nil):
		scope.ReportDiagnostic(node.NewDiagnostic("put needs row and cells, or a record"))
	case record != nil && table != nil:
		table.CheckRecords(scope, record.Pos, record.Type)
		c.requireCellTTL(table.Spec.Cells, record.Pos)
	}
	return options.newWriteAction(hbase.Put, func(env *expression.Env, request *writeRequest) error {
		if err := addCells(env, request); err != nil || record == nil {
			return err
		}
		return setRecordCells(env, record, request)
	})
}

func (c *Compiler) compilePutCells(scope expression.Scope, table *generators.Table, node *spec.PutCells) cellsFunc {
	timestamp := CompileSetting(scope, node.Timestamp, hbase.LatestTimestamp, generators.ConvertTimestamp)
	var cells cellAppender
	if node.Cells != nil && node.Cells.AsCells != nil {
		cells = c.compileCellTemplates(scope, table, node.Cells)
	} else {
		cells = c.compileCells(scope, table, node.Cells, EncodeCellValue)
	}
	addCells := c.compileExpiringCells(scope, cells, node.TTL, target.CellTTL)
	return func(env *expression.Env, request *writeRequest) (err error) {
		request.Timestamp, err = timestamp.Eval(env)
		if err != nil {
			return err
		}
		return addCells(env, request)
	}
}

// compileExpiringCells adds a ttl option, which requires ttlFeature, to cells.
func (c *Compiler) compileExpiringCells(scope expression.Scope, cells cellAppender, node *spec.Template, ttlFeature target.Feature) cellsFunc {
	ttl := CompileSetting(scope, node, 0, generators.ConvertCellTTL)
	if ttl.IsSet() {
		c.RequireFeature(ttlFeature, node.Pos)
	}
	return func(env *expression.Env, request *writeRequest) (err error) {
		request.TTL, err = ttl.Eval(env)
		if err != nil {
			return err
		}
		return cells.appendCells(env, request)
	}
}

func setRecordCells(env *expression.Env, record *expression.Expr, request *writeRequest) error {
	fields, err := record.Eval(env)
	if err != nil {
		return err
	}
	if fields.GetKind() != value.MapKind {
		return record.AttachPosition(fields.NewTypeError("a mapping of fields"))
	}
	cells, err := request.table.BuildPutCells(env, fields.GetMap(), request.Timestamp)
	if err != nil {
		return generators.AttachPosition(record.Pos, err)
	}
	if len(cells.Block) == 0 {
		return &hbase.RequestError{Class: hbase.IllegalArgument, Message: "No columns to insert: every cell of the record is nil"}
	}
	request.Row, request.record = cells.Block.GetRowKey(), &cells
	request.setCells(&cells)
	return nil
}
