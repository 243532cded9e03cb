package action

import (
	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// A rowChange is one of the changes of a mutate.
type rowChange struct {
	kind     hbase.MutationKind
	addCells cellsFunc
}

func (c *Compiler) compileMutate(scope expression.Scope, node *spec.Mutate) Action {
	c.RequireFeature(target.RowMutations, node.Pos)
	options := c.compileWriteOptions(scope, &node.RowWrite, node.Row)
	if len(node.Changes) == 0 && !node.HasErrors {
		scope.ReportDiagnostic(node.NewDiagnostic("changes is empty, expected at least one put, delete, increment or append"))
	}
	var changes []rowChange
	for _, item := range node.Changes {
		compiled := c.compileRowChange(scope, options.table.getStaticTable(), item)
		if len(compiled) != 1 && !item.HasErrors {
			scope.ReportDiagnostic(item.NewDiagnostic("this change has %d keys, expected one of put, delete, increment and append", len(compiled)).
				WithHint(`start each change with "- "`))
		}
		changes = append(changes, compiled...)
	}
	return options.newWriteAction(hbase.RowMutations, func(env *expression.Env, request *writeRequest) error {
		for _, change := range changes {
			part := writeRequest{Kind: change.kind, Row: request.Row, Timestamp: hbase.LatestTimestamp, Durability: request.Durability, table: request.table}
			if err := change.addCells(env, &part); err != nil {
				return err
			}
			if len(part.Cells) > 0 {
				part.Timestamp = hbase.LatestTimestamp
			}
			request.Parts = append(request.Parts, part.ListParts()...)
		}
		return nil
	})
}

// compileRowChange returns one change for each key of node.
func (c *Compiler) compileRowChange(scope expression.Scope, table *generators.Table, node *spec.RowChange) (changes []rowChange) {
	if put := node.Put; put != nil {
		if put.Cells == nil && !put.HasErrors {
			scope.ReportDiagnostic(put.NewDiagnostic(`put requires the key "cells"`))
		}
		changes = append(changes, rowChange{hbase.Put, c.compilePutCells(scope, table, put)})
	}
	if node.Delete != nil {
		changes = append(changes, rowChange{hbase.Delete, c.compileDeleteCells(scope, table, node.Delete)})
	}
	addDelta := func(kind hbase.MutationKind, delta *spec.ChangeCells) {
		if delta != nil {
			c.RequireFeature(target.AtomicDelta, delta.Pos)
			changes = append(changes, rowChange{kind, c.compileChangeCells(scope, table, delta, kind)})
		}
	}
	addDelta(hbase.Increment, node.Increment)
	addDelta(hbase.Append, node.Append)
	return changes
}
