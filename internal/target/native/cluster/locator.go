package cluster

import (
	"bytes"
	"context"
	"errors"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
)

const maxConcurrentRegions = 8

// A Locator caches the layout of one table. It is safe for concurrent use.
type Locator struct {
	cluster      *Cluster
	table        hbase.TableName
	cachedLayout atomic.Pointer[Layout]
	refreshLock  *semaphore.Weighted // concurrent callers share one scan of hbase:meta
}

// NewLocator returns a locator that reads hbase:meta on first use.
func (c *Cluster) NewLocator(table hbase.TableName) *Locator {
	return &Locator{cluster: c, table: table, refreshLock: semaphore.NewWeighted(1)}
}

// InvalidateCache makes the next call read hbase:meta.
func (l *Locator) InvalidateCache() { l.cachedLayout.Store(nil) }

// RunWithLayout is Cluster.RunWithRetries with a layout that is reloaded after each retryable error.
func (l *Locator) RunWithLayout(ctx context.Context, attempt func(*Layout) error) error {
	return l.cluster.RunWithRetries(ctx, func() error {
		layout, err := l.getLayout(ctx)
		if err != nil {
			return err
		}
		err = attempt(layout)
		if IsRetryable(err) {
			l.cachedLayout.CompareAndSwap(layout, nil)
		}
		return err
	})
}

// RunWithRegion is Cluster.RunWithRetries with the current location of the region that contains row.
func (l *Locator) RunWithRegion(ctx context.Context, row []byte, attempt func(*Region) error) error {
	return l.cluster.RunWithRetries(ctx, func() error {
		region, err := l.LocateRegion(ctx, Position{Row: row})
		if err != nil {
			return err
		}
		err = attempt(region)
		l.ReportError(region, err)
		return err
	})
}

// LocateRegion returns the region that contains position, without retries. It reads hbase:meta only if
// that region is unassigned, unknown or has been passed to ReportError.
func (l *Locator) LocateRegion(ctx context.Context, position Position) (*Region, error) {
	layout, err := l.getLayout(ctx)
	if err != nil {
		return nil, err
	}
	region := layout.findRegion(position)
	if region != nil && region.Server.Address != "" && !region.isStale.Load() {
		return region, nil
	}
	layout, err = l.reloadRegion(ctx, position, region)
	if err != nil {
		return nil, err
	}
	return layout.findAssignedRegion(position)
}

// ReportError invalidates the location of region if err, which may be nil, suggests that it has moved.
// A connection error invalidates all regions of the same server.
func (l *Locator) ReportError(region *Region, err error) {
	if err == nil || !invalidatesLocation(err) {
		return
	}
	region.isStale.Store(true)
	layout := l.cachedLayout.Load()
	if _, isConnectionError := errors.AsType[*rpc.ConnectionError](err); !isConnectionError || layout == nil {
		return
	}
	for _, other := range layout.Regions {
		if other.Server == region.Server {
			other.isStale.Store(true)
		}
	}
}

// ListKeyRanges bypasses the cache and returns the key range of each region.
func (l *Locator) ListKeyRanges(ctx context.Context) (ranges []hbase.Region, err error) {
	l.InvalidateCache()
	err = l.RunWithLayout(ctx, func(layout *Layout) error {
		ranges, err = layout.ListKeyRanges()
		return err
	})
	return ranges, err
}

// VisitRegions calls visit concurrently until the visited regions cover all keys. If a region splits
// in the meantime, its daughters are visited.
func (l *Locator) VisitRegions(ctx context.Context, visit func(context.Context, *Region) error) error {
	ranges, err := l.ListKeyRanges(ctx)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxConcurrentRegions)
	for _, keyRange := range ranges {
		group.Go(func() error { return l.visitKeyRange(ctx, keyRange, visit) })
	}
	return group.Wait()
}

func (l *Locator) visitKeyRange(ctx context.Context, keyRange hbase.Region, visit func(context.Context, *Region) error) error {
	for start := keyRange.Start; ; {
		var stop []byte
		err := l.RunWithRegion(ctx, start, func(region *Region) error {
			stop = region.Stop
			return visit(ctx, region)
		})
		if err != nil || len(stop) == 0 || len(keyRange.Stop) > 0 && bytes.Compare(stop, keyRange.Stop) >= 0 {
			return err
		}
		start = stop
	}
}

func (l *Locator) getLayout(ctx context.Context) (*Layout, error) {
	if layout := l.cachedLayout.Load(); layout != nil {
		return layout, nil
	}
	return l.refreshCache(ctx, func(cached *Layout) (*Layout, error) { return cached, nil })
}

// reloadRegion reads the rows of hbase:meta that replace staleRegion, which is the cached region at position or nil.
func (l *Locator) reloadRegion(ctx context.Context, position Position, staleRegion *Region) (*Layout, error) {
	return l.refreshCache(ctx, func(cached *Layout) (*Layout, error) {
		switch {
		case cached.findRegion(position) != staleRegion:
			return cached, nil // a concurrent caller has reloaded it
		case staleRegion == nil:
			return nil, nil
		}
		stateRow, err := l.scanMeta(ctx, protocol.NewMetaStateScan(l.table))
		if err != nil {
			return nil, err
		}
		regionRows, err := l.scanMeta(ctx, protocol.NewMetaRangeScan(l.table, staleRegion.Region))
		if err != nil {
			return nil, err
		}
		regions, err := decodeRegions(l.table, append(stateRow, regionRows...))
		return cached.replaceRegion(staleRegion, regions), err // nil after a merge
	})
}

// refreshCache replaces the cached layout with the result of update. It reads the entire layout if
// there is no cached one or update returns none.
func (l *Locator) refreshCache(ctx context.Context, update func(cached *Layout) (*Layout, error)) (*Layout, error) {
	if l.refreshLock.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	defer l.refreshLock.Release(1)
	if cached := l.cachedLayout.Load(); cached != nil {
		layout, err := update(cached)
		if err != nil {
			return nil, err
		}
		if layout != nil {
			l.cachedLayout.CompareAndSwap(cached, layout) // retains a concurrent invalidation
			return layout, nil
		}
	}
	rows, err := l.scanMeta(ctx, protocol.NewMetaScan(l.table))
	if err != nil {
		return nil, err
	}
	layout, err := buildLayout(l.table, rows)
	l.cachedLayout.Store(layout)
	return layout, err
}

var metaRegion = protocol.RegionSpecifier{Name: []byte(protocol.MetaRegionName)}

func (l *Locator) scanMeta(ctx context.Context, scan hbase.Scan) (rows hbase.Block, _ error) {
	request := protocol.NewOpenScannerRequest(metaRegion, scan)
	for {
		payload, err := l.cluster.callRole(ctx, &l.cluster.meta,
			rpc.Request{Method: protocol.ScanMethod, Payload: protocol.EncodeScanRequest(request), HighPriority: true})
		if err != nil {
			return nil, err
		}
		page, err := protocol.DecodeScanResponse(payload)
		if err != nil {
			return nil, err
		}
		rows = append(rows, page.Cells...)
		if page.RegionEnded || page.ScanEnded {
			return rows, nil
		}
		request = protocol.NewNextPageRequest(page.ScannerID, request.Sequence+1, 0)
	}
}
