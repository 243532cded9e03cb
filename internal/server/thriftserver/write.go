package thriftserver

import (
	"cmp"
	"context"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/server/backend"
)

// executeMutation builds and executes one mutation.
func (g *gateway) executeMutation(ctx context.Context, tableText string, b *mutationBuilder) (hbase.MutationResult, error) {
	name, nameErr := parseTableName(tableText)
	mutation, err := b.buildMutation()
	if err := cmp.Or(nameErr, err, validateMutation(mutation)); err != nil {
		return hbase.MutationResult{}, err
	}
	table, err := g.openTable(name)
	if err != nil {
		return hbase.MutationResult{}, err
	}
	result, err := table.Mutate(ctx, mutation, g.backend.Time)
	if err != nil {
		return result, g.convertTableError(name, err)
	}
	if len(result.Cells) > 0 { // the new values of an increment or append
		mutation.Cells = result.Cells
	}
	g.reportMutations(name, []hbase.Mutation{mutation}, result.Applied)
	return result, nil
}

// executeAtomically executes puts and deletes of row if check, which may be nil, is true for that row.
// HBase's client reports a failure as that of a batch.
func (g *gateway) executeAtomically(ctx context.Context, tableText string, row []byte, mutations []hbase.Mutation, check *hbase.Check) (isApplied bool, _ error) {
	if len(mutations) == 0 {
		return false, newException(hbase.IllegalArgument, "the list of mutations is empty, expected at least one")
	}
	name, err := parseTableName(tableText)
	if err := cmp.Or(err, validateMutations(mutations)); err != nil {
		return false, err
	}
	table, err := g.openTable(name)
	if err := cmp.Or(err, validateCheckedRow(row, mutations[0].Row)); err != nil {
		return false, g.newBatchError(len(mutations), err)
	}
	result, err := table.MutateAtomically(ctx, hbase.AnyRegion, mutations, check, g.backend.Time)
	if err != nil {
		return false, g.newBatchError(len(mutations), g.convertTableError(name, err))
	}
	g.reportMutations(name, mutations, result.Applied)
	return result.Applied, nil
}

// executeBatch executes puts or deletes. One that fails does not prevent the others.
func (g *gateway) executeBatch(ctx context.Context, tableText string, mutations []hbase.Mutation) error {
	name, err := parseTableName(tableText)
	err = cmp.Or(err, validateMutations(mutations))
	if err != nil || len(mutations) == 0 {
		return err
	}
	table, err := g.openTable(name)
	if err != nil {
		return g.newBatchError(len(mutations), err)
	}
	var applied []hbase.Mutation
	var firstErr error
	failureCount := 0
	err = table.MutateBatch(ctx, hbase.AnyRegion, mutations, g.backend.Time, func(index int, _ hbase.MutationResult, err error) {
		if err != nil {
			firstErr, failureCount = cmp.Or(firstErr, err), failureCount+1
		} else if g.backend.Observer != nil {
			applied = append(applied, mutations[index])
		}
	})
	g.reportMutations(name, applied, true)
	switch {
	case err != nil:
		return g.newBatchError(len(mutations), g.convertTableError(name, err))
	case firstErr != nil:
		return g.newBatchError(failureCount, g.convertTableError(name, firstErr))
	}
	return nil
}

var operationByKind = [...]backend.Operation{
	hbase.Put: backend.Put, hbase.Delete: backend.Delete, hbase.Increment: backend.Increment, hbase.Append: backend.Append,
}

// reportMutations reports one request for each kind of mutation.
func (g *gateway) reportMutations(table hbase.TableName, mutations []hbase.Mutation, isApplied bool) {
	if g.backend.Observer == nil {
		return
	}
	var requests [len(operationByKind)]backend.Request
	for _, mutation := range mutations {
		request := &requests[mutation.Kind]
		request.Keys = append(request.Keys, mutation.Row)
		if isApplied && mutation.Kind != hbase.Delete {
			request.Cells = append(request.Cells, mutation.Cells...)
		}
	}
	for kind, request := range requests {
		if len(request.Keys) > 0 {
			request.Operation, request.Table, request.CallCount = operationByKind[kind], table, 1
			g.backend.Observer(request)
		}
	}
}
