package action

import (
	"fmt"
	"slices"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

func (c *Compiler) compileGet(scope expression.Scope, node *spec.Get) Action {
	options := c.compileQuery(scope, c.Program, &node.Query, target.GetVersions)
	if node.Filter != nil {
		c.RequireFeature(target.GetFilter, node.Filter.Pos)
	}
	rows := c.compileRowKeys(scope, options.table.getStaticTable(), node.Row)
	warning := c.getDatasetNameWarning(node.Row)
	return options.newReadAction(func(r *Runtime) (*Read, error) {
		r.reportWarning(warning)
		table, query, err := options.evalQuery(r.Session, r.Env)
		if err != nil {
			return nil, err
		}
		requested, err := rows.Eval(r.Env)
		if err != nil {
			return nil, err
		}
		items := listItems(requested)
		keys := make([][]byte, len(items))
		for i, item := range items {
			key, err := table.BuildKey(r.Env, item, false)
			if err != nil {
				return nil, generators.AttachPosition(rows.Pos, err)
			}
			if err := hbase.ValidateRow(key.Bytes); err != nil {
				return nil, err
			}
			keys[i] = key.Bytes
		}
		return &Read{Table: table, Query: query, Keys: keys, fetchRows: func(emit RowSink) (int64, error) {
			return int64(len(keys)), r.getRows(table, keys, query, labelMarkers(&query, emit))
		}}, nil
	})
}

// getDatasetNameWarning is for an unquoted row that names a dataset, as it would in other options.
func (c *Compiler) getDatasetNameWarning(row *spec.Value) string {
	if row == nil || row.Scalar == nil || !row.Scalar.Plain {
		return ""
	}
	if _, found := c.Scenario.Data.FindValue(row.Scalar.Text); !found {
		return ""
	}
	return fmt.Sprintf("this reads the one row %[1]s: for the dataset write '${%[1]s}', and for the row '%[1]s'", row.Scalar.Text)
}

// compileRowKeys treats a mapping as a dataset, unless its keys are fields of the table's rowkey.
func (c *Compiler) compileRowKeys(scope expression.Scope, table *generators.Table, node *spec.Value) *expression.Expr {
	if node == nil {
		return nil
	}
	if node.AsDataset != nil {
		names, _ := ListLiteralKeys(node)
		if table == nil || slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(table.ListKeyFields(), name) }) {
			return compileList(scope, c.Program, node)
		}
	}
	for _, key := range append([]*spec.Value{node}, node.List...) {
		c.checkKey(scope, table, key, false)
	}
	return scope.CompileValue(node)
}

// getRows requests a long list in batches, so that not all responses are in memory at once.
func (r *Runtime) getRows(table *Table, keys [][]byte, query hbase.Query, emit RowSink) error {
	const keysPerBatch = 50_000
	for batch := range slices.Chunk(keys, keysPerBatch) {
		rows, stats, err := table.Handle.Get(r.Env.Context, batch, query)
		if err != nil {
			return table.addFamilyHint(err, query.Columns)
		}
		r.reportWarning(stats.Warning)
		for _, row := range rows {
			if len(row) == 0 {
				continue
			}
			if err := emit(row); err != nil {
				return err
			}
		}
	}
	return nil
}
