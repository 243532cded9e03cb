package native

import (
	"bytes"
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/target/native/cluster"
)

// A batch is a list of single-row actions, indexed from 0 in key order.
type batch interface {
	getActionCount() int
	getRowKey(index int) []byte
	encodeAction(request *protocol.MultiBatch, index int)
	storeResult(index int, cells hbase.Block)
	// handleIndeterminate is called for a failed action that may have taken effect.
	handleIndeterminate(index int) (canRetry bool)
}

// A batchSender sends one batch at a time, and reuses its buffers.
type batchSender struct {
	table        *table
	request      protocol.MultiBatch
	retryIndexes []int
}

// regionActions are the indexes of the actions of a batch that belong to one region.
type regionActions struct {
	region  *cluster.Region
	indexes []int
}

// containsAction relies on the disjoint index ranges of the groups of a batch.
func (g regionActions) containsAction(index int) bool {
	return g.indexes[0] <= index && index <= g.indexes[len(g.indexes)-1]
}

// sendBatch returns after every action has succeeded or cannot be retried, or one has failed permanently.
func (s *batchSender) sendBatch(ctx context.Context, b batch) (err error) {
	pending := make([]int, b.getActionCount())
	for index := range pending {
		pending[index] = index
	}
	limit := &s.table.batchLimit
	// An attempt returns nil after it has made progress, which restarts the limit of RunWithRetries.
	attempt := func() error {
		actionCount := limit.clampCount(len(pending))
		err := s.sendActions(ctx, b, pending[:actionCount])
		finishedCount := actionCount - len(s.retryIndexes)
		slices.Sort(s.retryIndexes)
		pending = pending[finishedCount:]
		copy(pending, s.retryIndexes)
		switch {
		case err == nil:
			limit.recordSuccess(actionCount)
		case finishedCount > 0 && cluster.IsOverloaded(err), limit.recordRejection(actionCount, err):
			return nil
		}
		return err
	}
	for len(pending) > 0 && err == nil {
		err = s.table.cluster.RunWithRetries(ctx, attempt)
	}
	return err
}

// sendActions sends one request to each server, and sets s.retryIndexes to the unfinished ones of indexes.
func (s *batchSender) sendActions(ctx context.Context, b batch, indexes []int) error {
	s.retryIndexes = s.retryIndexes[:0]
	groups, err := s.groupByRegion(ctx, b, indexes)
	if err != nil {
		s.retryIndexes = append(s.retryIndexes, indexes...)
		return err
	}
	for len(groups) > 0 && (err == nil || cluster.IsRetryable(err)) {
		count := 1
		for count < len(groups) && groups[count].region.Server == groups[0].region.Server {
			count++
		}
		serverErr := s.sendToServer(ctx, b, groups[:count])
		err, groups = selectError(err, serverErr), groups[count:]
		if cluster.IsUnresponsive(serverErr) {
			err = serverErr // if the cluster is down, each further server would add a timeout
			break
		}
	}
	for _, group := range groups {
		s.retryIndexes = append(s.retryIndexes, group.indexes...)
	}
	return err
}

// selectError prefers a permanent error to a retryable one, and otherwise first to second.
func selectError(first, second error) error {
	if first == nil || second != nil && cluster.IsRetryable(first) && !cluster.IsRetryable(second) {
		return second
	}
	return first
}

// groupByRegion returns the groups sorted by server.
func (s *batchSender) groupByRegion(ctx context.Context, b batch, indexes []int) (groups []regionActions, _ error) {
	for len(indexes) > 0 {
		region, err := s.table.locator.LocateRegion(ctx, cluster.Position{Row: b.getRowKey(indexes[0])})
		if err != nil {
			return nil, err
		}
		count := len(indexes)
		if len(region.Stop) > 0 {
			count, _ = slices.BinarySearchFunc(indexes, region.Stop, func(index int, stop []byte) int { return bytes.Compare(b.getRowKey(index), stop) })
		}
		groups, indexes = append(groups, regionActions{region, indexes[:count]}), indexes[count:]
	}
	slices.SortStableFunc(groups, func(a, b regionActions) int { return strings.Compare(a.region.Server.Address, b.region.Server.Address) })
	return groups, nil
}

func (s *batchSender) sendToServer(ctx context.Context, b batch, groups []regionActions) (actionErr error) {
	s.request.Reset()
	for _, group := range groups {
		s.request.BeginRegion(group.region.Specifier)
		for _, index := range group.indexes {
			b.encodeAction(&s.request, index)
		}
	}
	var lastCause error
	var lastGroup regionActions
	var isIndeterminate bool
	recordFailure := func(index int, cause error) {
		// The actions of a region usually share one cause, which is classified once.
		if cause != lastCause || !lastGroup.containsAction(index) { //nolint:errorlint // compares identity
			lastGroup = groups[slices.IndexFunc(groups, func(group regionActions) bool { return group.containsAction(index) })]
			lastCause, isIndeterminate, actionErr = cause, cluster.IsIndeterminate(cause), selectError(actionErr, cause)
			s.table.locator.ReportError(lastGroup.region, cause)
		}
		if !isIndeterminate || b.handleIndeterminate(index) {
			s.retryIndexes = append(s.retryIndexes, index)
		}
	}
	response, err := s.table.cluster.CallRegionServer(ctx, groups[0].region.Server, rpc.Request{Method: protocol.MultiMethod, Payload: s.request.FinishRequest()})
	if err != nil {
		for _, index := range s.request.GetActionIDs() {
			recordFailure(index, err)
		}
		return actionErr
	}
	err = s.request.DecodeResponse(response, func(index int, cells hbase.Block, exception *protocol.Exception) {
		if exception != nil {
			recordFailure(index, exception)
		} else {
			b.storeResult(index, cells)
		}
	})
	return cmp.Or(err, actionErr)
}

// getBatchConcurrency returns the number of concurrent batches that saturates the table's servers.
func (t *table) getBatchConcurrency(ctx context.Context) (concurrency int, _ error) {
	const batchesPerServer, maxConcurrency = 4, 32
	err := t.locator.RunWithLayout(ctx, func(layout *cluster.Layout) error {
		servers := map[protocol.ServerName]bool{}
		for _, region := range layout.Regions {
			servers[region.Server] = true
		}
		concurrency = min(batchesPerServer*len(servers), maxConcurrency)
		return nil
	})
	return concurrency, err
}

// shuffleBatches reorders batches that are in key order, so that concurrent ones go to different servers.
func shuffleBatches[Batch any](batches []Batch) []Batch {
	rand.Shuffle(len(batches), func(i, j int) { batches[i], batches[j] = batches[j], batches[i] })
	return batches
}
