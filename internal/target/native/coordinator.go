package native

import (
	"context"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

var _ target.Coordinator = (*Target)(nil)

// GetEphemeralStore implements target.Coordinator.
func (t *Target) GetEphemeralStore() (target.EphemeralStore, error) {
	return t.cluster.GetEphemeralStore()
}

// DropAbandonedTables implements target.Coordinator. It is CleanResources for only the given names.
func (t *Target) DropAbandonedTables(ctx context.Context, names []hbase.TableName) error {
	tables, namespaces, err := t.listResources(ctx, target.CleanOptions{})
	if err != nil {
		return err
	}
	isUnrelated := func(resource taggedResource) bool {
		return !slices.ContainsFunc(names, func(name hbase.TableName) bool {
			return resource.IsNamespace && resource.Name == name.Namespace || !resource.IsNamespace && resource.Name == name.String()
		})
	}
	return t.removeListedResources(ctx, slices.DeleteFunc(tables, isUnrelated), slices.DeleteFunc(namespaces, isUnrelated), func(target.Resource) {})
}
