package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/support/escape"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native/cluster"
)

const lostResultWarning = "the write was applied once, but its response was lost, and the retry returned no cells because the written version no longer exists"

func (t *table) Mutate(ctx context.Context, mutation hbase.Mutation) (hbase.MutationResult, error) {
	if err := cmp.Or(hbase.ValidateMutation(mutation), target.CheckMutationFeatures(&mutation, t.session.target.CheckFeature)); err != nil {
		return hbase.MutationResult{}, err
	}
	if mutation.Check != nil {
		if err := t.session.target.checkFilterExists(mutation.Check.Filter); err != nil {
			return hbase.MutationResult{}, err
		}
	}
	call := mutateCall{table: t, mutation: mutation}
	if mutation.Kind == hbase.Increment || mutation.Kind == hbase.Append {
		call.nonce = protocol.NewNonce()
	}
	err := t.locator.RunWithRegion(ctx, mutation.Row, func(region *cluster.Region) error { return call.sendAttempt(ctx, region) })
	_, isRequestError := errors.AsType[*hbase.RequestError](err)
	switch {
	case call.indeterminateErr == nil, isRequestError, errors.Is(err, target.ErrUnknownOutcome):
	case err != nil:
		err = t.newUnknownOutcomeError("a write", mutation.Row, err)
	case call.nonce != protocol.Nonce{} && len(call.result.Cells) == 0:
		call.result.Warning = lostResultWarning
	}
	return call.result, err
}

// A mutateCall is the state of one mutation across its attempts.
type mutateCall struct {
	table    *table
	mutation hbase.Mutation
	nonce    protocol.Nonce
	result   hbase.MutationResult
	// indeterminateErr is the error of the last attempt that may have taken effect, on indeterminateServer.
	indeterminateErr    error
	indeterminateServer protocol.ServerName
}

func (c *mutateCall) sendAttempt(ctx context.Context, region *cluster.Region) error {
	if err := c.verifyServerHasNonce(ctx, region.Server); err != nil {
		return err
	}
	response, err := c.sendRequest(ctx, region)
	if err == nil {
		c.result.Applied, c.result.Cells = c.mutation.Check == nil || response.Processed, response.Cells
		return nil
	}
	if cluster.IsIndeterminate(err) {
		c.indeterminateErr, c.indeterminateServer = err, region.Server
		c.result.LostAttempts++
		if operation := c.table.describeNonIdempotentWrite(c.mutation); operation != "" {
			return c.table.newUnknownOutcomeError(operation, c.mutation.Row, err)
		}
		if c.nonce != (protocol.Nonce{}) && cluster.IsServerFailure(err) {
			return c.table.newUnknownOutcomeError("an increment or append", c.mutation.Row, err)
		}
	}
	return err
}

func (c *mutateCall) sendRequest(ctx context.Context, region *cluster.Region) (protocol.MutateResponse, error) {
	request, decodeResponse := rpc.Request{Method: protocol.MutateMethod}, protocol.DecodeMutateResponse
	if c.mutation.Kind == hbase.RowMutations {
		usesLegacyCheck := !c.table.session.target.version.HasChange(hbase.AtomicDeltas) // both changed in the same release
		request = rpc.Request{Method: protocol.MultiMethod, Payload: protocol.EncodeRowMutationsRequest(region.Specifier, &c.mutation, usesLegacyCheck)}
		decodeResponse = protocol.DecodeRowMutationsResponse
	} else {
		request.Payload = protocol.EncodeMutateRequest(protocol.MutateRequest{Region: region.Specifier, Mutation: c.mutation, Nonce: c.nonce})
	}
	payload, err := c.table.cluster.CallRegionServer(ctx, region.Server, request)
	if err != nil {
		return protocol.MutateResponse{}, err
	}
	return decodeResponse(payload)
}

// verifyServerHasNonce prevents a retry on a server that cannot detect it. A server recovers the nonces
// of a crashed server's unflushed edits from the WAL, but does not receive those of a moved region.
func (c *mutateCall) verifyServerHasNonce(ctx context.Context, server protocol.ServerName) error {
	if c.indeterminateErr == nil || c.nonce == (protocol.Nonce{}) || server == c.indeterminateServer {
		return nil
	}
	liveServers, err := c.table.cluster.ListLiveServers(ctx)
	if err == nil && slices.Contains(liveServers, c.indeterminateServer) {
		return c.table.newUnknownOutcomeError("an increment or append during a region move", c.mutation.Row, c.indeterminateErr)
	}
	return err
}

// describeNonIdempotentWrite returns "" if mutation can be retried safely.
func (t *table) describeNonIdempotentWrite(mutation hbase.Mutation) string {
	switch {
	case mutation.Check != nil:
		return "a conditional write"
	case mutation.Kind == hbase.RowMutations:
		// Only recent servers use the nonce of a RowMutations.
		if mutation.HasDelta() || slices.ContainsFunc(mutation.Parts, func(part hbase.Mutation) bool { return t.describeNonIdempotentWrite(part) != "" }) {
			return "a mutate that is not idempotent"
		}
	case mutation.Kind == hbase.Put && t.findNonIdempotentCell(mutation.Cells) != nil:
		return "a put without a timestamp into a multi-version family"
	case mutation.Kind == hbase.Delete:
		for cell := range mutation.Cells.IterateCells() {
			if cell.GetType() == hbase.TypeDeleteVersion && cell.GetTimestamp() == hbase.LatestTimestamp {
				return "a delete of the latest version"
			}
		}
	}
	return ""
}

// findNonIdempotentCell returns the last cell that would add a second version if it were put twice, or
// nil. Such a cell has a server-assigned timestamp and a family that keeps several versions.
func (t *table) findNonIdempotentCell(blocks ...hbase.Block) (last hbase.Cell) {
	for _, block := range blocks {
		for cell := range block.IterateCells() {
			if cell.GetTimestamp() == hbase.LatestTimestamp && t.canKeepSeveralVersions(cell.GetFamily()) {
				last = cell
			}
		}
	}
	return last
}

func (t *table) newUnknownOutcomeError(operation string, row []byte, cause error) error {
	return fmt.Errorf("%w: %s (table %s, row '%s') may or may not have been applied, because %w",
		target.ErrUnknownOutcome, operation, t.name, escape.FormatBinary(row), cause)
}
