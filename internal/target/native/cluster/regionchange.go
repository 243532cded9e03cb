package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// regionBusyPattern matches the errors with which the master rejects a change of a region that is in
// another transition. The same exception classes also have permanent causes.
var regionBusyPattern = regexp.MustCompile(`(?i)UnknownRegion|not (open|online|mergeable)|NOT splittable$|in transition|Unexpected state|because state=|modifying the table`)

// mergeQualifierMessage is in the error for a merged region that hbase:meta still links to its parents.
const mergeQualifierMessage = "has a merge qualifier"

// classifyMasterError makes err, which may be nil, retryable only if the region is busy.
func classifyMasterError(err error) error {
	if err != nil && (regionBusyPattern.MatchString(err.Error()) || strings.Contains(err.Error(), mergeQualifierMessage)) {
		return TransientError(err.Error())
	}
	return MakePermanent(err)
}

func (r *Region) String() string { return escape.FormatBinary(r.Specifier.Name) }

// encodeMasterSpecifier returns the encoded name, which the master requires for a move or a merge.
func (r *Region) encodeMasterSpecifier() *pb.RegionSpecifier {
	_, encodedName := protocol.FormatRegionName(r.Table, hbase.RegionInfo{Region: r.Region, ID: hbase.RegionID(r.ID)})
	return protocol.EncodeRegionSpecifier(protocol.RegionSpecifier{Name: []byte(encodedName), IsEncoded: true})
}

// A RegionChanger moves, splits and merges the regions of a table. A new region has references to the
// files of its parents, and cannot be split or merged until a compaction has replaced and archived them.
type RegionChanger struct {
	// Locator must have no other users, whose reads of hbase:meta could predate a change.
	*Locator
	// MinorOnlyFamilies is the parameter of Cluster.CompactRegion.
	MinorOnlyFamilies []string
}

// findCurrentRegion reads the region at position from hbase:meta.
func (c RegionChanger) findCurrentRegion(ctx context.Context, position Position) (current *Region, _ error) {
	if layout := c.cachedLayout.Load(); layout != nil {
		if cached := layout.findRegion(position); cached != nil {
			cached.isStale.Store(true)
		}
	}
	err := c.cluster.RunWithRetries(ctx, func() (err error) {
		current, err = c.LocateRegion(ctx, position)
		return err
	})
	return current, MakePermanent(err)
}

// GetRegionSizes returns the size of the region at the start of each key range in bytes, rounded down to megabytes.
func (c RegionChanger) GetRegionSizes(ctx context.Context, keyRanges []hbase.Region) ([]int64, error) {
	sizes, sizesByName := make([]int64, len(keyRanges)), map[string]int64{}
	for i, keyRange := range keyRanges {
		err := c.RunWithRegion(ctx, keyRange.Start, func(region *Region) error {
			if _, isKnown := sizesByName[string(region.Specifier.Name)]; !isKnown {
				loads, err := c.cluster.listRegionLoads(ctx, region)
				if err != nil {
					return err
				}
				for _, load := range loads {
					sizesByName[string(load.GetRegionSpecifier().GetValue())] = int64(load.GetStorefileSize_MB()+load.GetMemstoreSize_MB()) << 20
				}
			}
			sizes[i] = sizesByName[string(region.Specifier.Name)]
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return sizes, nil
}

// MoveRegions moves the region that contains row, or all regions if row is empty.
func (c RegionChanger) MoveRegions(ctx context.Context, row []byte) error {
	if len(row) == 0 {
		return c.VisitRegions(ctx, c.moveRegion)
	}
	return c.runOnRegion(ctx, row, func(region *Region) error { return c.moveRegion(ctx, region) })
}

// moveRegion returns after region has been closed and opened again, on another server if there is one.
func (c RegionChanger) moveRegion(ctx context.Context, region *Region) error {
	if err := c.cluster.CallMaster(ctx, "MoveRegion", &hbase2pb.RegionRequest{Region: region.encodeMasterSpecifier()}, &pb.EmptyMsg{}); err != nil {
		return classifyMasterError(err)
	}
	current, err := c.findCurrentRegion(ctx, Position{Row: region.Start})
	if err != nil || current.Server != region.Server {
		return err
	}
	// The master ignores a move that has no destination. A cancellation must not leave the region closed.
	ctx, request := context.WithoutCancel(ctx), &hbase2pb.RegionRequest{Region: region.encodeSpecifier()}
	unassignErr := c.cluster.CallMaster(ctx, "UnassignRegion", request, &pb.EmptyMsg{})
	// unassignErr can be from a retry after a lost response, so the region may be closed even then.
	assignErr := c.cluster.CallMaster(ctx, "AssignRegion", request, &pb.EmptyMsg{})
	switch {
	case assignErr == nil:
		return nil
	case unassignErr != nil:
		return classifyMasterError(unassignErr)
	}
	if _, err := c.cluster.getRegionInfo(ctx, region); err != nil {
		return errors.New("region " + region.String() + " was closed and did not open again; use assign in the hbase shell: " + assignErr.Error())
	}
	return nil
}

// runOnRegion is RunWithRegion, with a location from hbase:meta in each attempt.
func (c RegionChanger) runOnRegion(ctx context.Context, row []byte, attempt func(*Region) error) error {
	return c.cluster.RunWithRetries(ctx, func() error {
		region, err := c.findCurrentRegion(ctx, Position{Row: row})
		if err != nil {
			return err
		}
		return attempt(region)
	})
}

// SplitRegion splits a region at splitRow. If that is empty, the server selects a key in the region that
// contains start. It returns the new boundary, which a split restriction can make differ from splitRow.
func (c RegionChanger) SplitRegion(ctx context.Context, start, splitRow []byte) (boundary []byte, _ error) {
	row := start
	if len(splitRow) > 0 {
		row = splitRow
	}
	err := c.runOnRegion(ctx, row, func(parent *Region) error {
		if err := c.removeReferences(ctx, parent, true); err != nil {
			return err
		}
		request := &hbase2pb.SplitTableRegionRequest{RegionInfo: protocol.EncodeRegionInfo(parent.RegionInfo), SplitRow: splitRow}
		if err := c.cluster.RunProcedure(ctx, "SplitRegion", request); err != nil {
			return classifyMasterError(err)
		}
		lower, err := c.findCurrentRegion(ctx, Position{Row: parent.Start})
		if err != nil {
			return err
		}
		boundary = lower.Stop
		if bytes.Equal(boundary, parent.Stop) {
			return TransientError("the master skipped the split of region " + parent.String())
		}
		return nil
	})
	return boundary, err
}

// MergeRegions merges the regions on both sides of boundary.
func (c RegionChanger) MergeRegions(ctx context.Context, boundary []byte) error {
	return c.runOnRegion(ctx, boundary, func(upper *Region) error {
		if !bytes.Equal(upper.Start, boundary) {
			return nil // the normalizer has merged them
		}
		lower, err := c.findCurrentRegion(ctx, Position{Row: boundary, IsBefore: true})
		if err != nil {
			return err
		}
		for _, region := range []*Region{lower, upper} {
			if err := c.removeReferences(ctx, region, false); err != nil {
				return err
			}
		}
		request := &hbase2pb.MergeTableRegionsRequest{Region: []*pb.RegionSpecifier{lower.encodeMasterSpecifier(), upper.encodeMasterSpecifier()}}
		if err := c.cluster.RunProcedure(ctx, "MergeTableRegions", request); err != nil {
			if strings.Contains(err.Error(), mergeQualifierMessage) {
				// The catalog janitor removes the link, but by default only every five minutes.
				if janitorErr := c.cluster.CallMaster(ctx, "RunCatalogScan", &pb.EmptyMsg{}, &pb.EmptyMsg{}); janitorErr != nil {
					return errors.New("cannot merge a recently merged region until the master's catalog janitor has run, and cannot start it: " + janitorErr.Error())
				}
			}
			return classifyMasterError(err)
		}
		merged, err := c.findCurrentRegion(ctx, Position{Row: boundary})
		if err == nil && bytes.Equal(merged.Start, boundary) {
			return TransientError("the master skipped the merge of region " + upper.String())
		}
		return err
	})
}

// removeReferences makes region splittable or mergeable.
func (c RegionChanger) removeReferences(ctx context.Context, region *Region, isSplit bool) error {
	info, err := c.cluster.getRegionInfo(ctx, region)
	switch {
	case err != nil:
		return err
	case !info.GetMergeable():
		// A server counts compacted references until it archives them, every two minutes or when the region closes.
		if err := c.compactReferences(ctx, region); err != nil {
			return err
		}
		return c.moveRegion(ctx, region)
	case isSplit && !info.GetSplittable():
		return fmt.Errorf("the split policy of the server %s does not allow a split of region %s", region.Server.Address, region)
	}
	return nil
}

// CompactReferences returns when no region in keyRange reads the files of a parent.
func (c RegionChanger) CompactReferences(ctx context.Context, keyRange hbase.Region) error {
	return c.visitKeyRange(ctx, keyRange, c.compactReferences)
}

// compactReferences requests no compaction if the one that the server starts for a new region has finished or is running.
func (c RegionChanger) compactReferences(ctx context.Context, region *Region) error {
	files, err := c.cluster.listFilesAfterCompaction(ctx, region)
	// A reference is named file.parent, and a link table=parent-file.
	if err != nil || !slices.ContainsFunc(files, func(file string) bool { return strings.ContainsAny(path.Base(file), ".=") }) {
		return err
	}
	return c.cluster.CompactRegion(ctx, region, c.MinorOnlyFamilies)
}
