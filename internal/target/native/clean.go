package native

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native/cluster"
)

type taggedResource struct {
	target.Resource
	tag ownerTag
}

// CleanResources implements target.Cleaner. It reports a resource after it has removed or skipped it.
func (t *Target) CleanResources(ctx context.Context, options target.CleanOptions, report func(target.Resource)) error {
	tables, namespaces, err := t.listResources(ctx, options)
	if err != nil {
		return err
	}
	if options.DryRun {
		for _, resource := range slices.Concat(tables, namespaces) {
			report(resource.Resource)
		}
		return nil
	}
	return t.removeListedResources(ctx, tables, namespaces, report)
}

func (t *Target) removeListedResources(ctx context.Context, tables, namespaces []taggedResource, report func(target.Resource)) error {
	if err := removeResources(ctx, tables, t.dropOwnedTable, report); err != nil {
		return err
	}
	if err := removeResources(ctx, namespaces, t.dropOwnedNamespace, report); err != nil {
		return err
	}
	hasResources := map[string]bool{} // by run ID
	for _, resource := range slices.Concat(tables, namespaces) {
		hasResources[resource.RunID] = hasResources[resource.RunID] || resource.Status != target.Removed
	}
	for runID, isNeeded := range hasResources {
		if !isNeeded {
			t.cluster.DeleteLease(ctx, runID)
		}
	}
	return nil
}

func removeResources(ctx context.Context, resources []taggedResource, drop func(context.Context, ownerTag) error, report func(target.Resource)) error {
	removable := map[ownerTag]target.Resource{}
	for _, resource := range resources {
		if resource.Status == target.Removed {
			removable[resource.tag] = resource.Resource
		} else {
			report(resource.Resource)
		}
	}
	var reportMu sync.Mutex
	return dropConcurrently(ctx, slices.Collect(maps.Keys(removable)), func(ctx context.Context, tag ownerTag) error {
		if err := drop(ctx, tag); err != nil {
			return err
		}
		reportMu.Lock()
		defer reportMu.Unlock()
		report(removable[tag])
		return nil
	})
}

// listResources lists descriptors before it checks leases. A run acquires its lease before it creates
// anything, so one that starts concurrently is never classified as ended.
func (t *Target) listResources(ctx context.Context, options target.CleanOptions) (tables, namespaces []taggedResource, _ error) {
	namespaceDescriptors, err := t.cluster.ListNamespaces(ctx)
	if err != nil {
		return nil, nil, err
	}
	tableDescriptors, err := t.cluster.ListTables(ctx)
	if err != nil {
		return nil, nil, err
	}
	hasRemainingTable := map[string]bool{} // by namespace
	for _, descriptor := range tableDescriptors {
		tag, status := getTableTag(descriptor), target.Kept
		if tag.RunID != "" {
			status, err = t.getCleanupStatus(ctx, tag, options)
			if err != nil {
				return nil, nil, err
			}
			tables = append(tables, taggedResource{target.Resource{Name: tag.Name, RunID: tag.RunID, Status: status}, tag})
		}
		if status != target.Removed {
			hasRemainingTable[protocol.DecodeTableName(descriptor.GetTableName()).Namespace] = true
		}
	}
	for _, descriptor := range namespaceDescriptors {
		tag := getNamespaceTag(descriptor)
		if tag.RunID == "" {
			continue
		}
		status, err := t.getCleanupStatus(ctx, tag, options)
		if err != nil {
			return nil, nil, err
		}
		if status == target.Removed && hasRemainingTable[tag.Name] {
			status = target.NotEmpty
		}
		namespaces = append(namespaces, taggedResource{target.Resource{Name: tag.Name, RunID: tag.RunID, IsNamespace: true, Status: status}, tag})
	}
	return tables, namespaces, nil
}

func (t *Target) getCleanupStatus(ctx context.Context, tag ownerTag, options target.CleanOptions) (target.CleanupStatus, error) {
	isActive, err := t.cluster.IsRunActive(ctx, tag.RunID)
	isUnknown := errors.Is(err, cluster.ErrUnknownRunState)
	switch {
	case isUnknown && !slices.Contains(options.EndedRuns, tag.RunID):
		return target.UnknownState, nil
	case isUnknown:
	case isActive || err != nil:
		return target.InUse, err
	case tag.Kept && !options.Kept:
		return target.Kept, nil
	}
	return target.Removed, nil
}
