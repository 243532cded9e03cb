package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native/cluster"
)

type table struct {
	session  *session
	cluster  *cluster.Cluster
	locator  *cluster.Locator
	name     hbase.TableName
	tag      ownerTag       // zero for an hbase.Existing table
	families []hbase.Family // nil if the user may not read the descriptor
	// alteredFamilies replaces families from the start of the first Alter.
	alteredFamilies atomic.Pointer[[]hbase.Family]
	batchLimit      batchLimit
	// maintenanceMu serializes flushes, compactions, alters and region changes, because a server skips one that
	// overlaps another.
	maintenanceMu sync.Mutex
}

func (t *table) GetName() string { return t.name.String() }

func (t *table) fetchDescriptor(ctx context.Context) (protocol.TableDescriptor, error) {
	message, err := t.cluster.FindTable(ctx, t.name)
	if cluster.IsAccessDenied(err) {
		return protocol.TableDescriptor{}, fmt.Errorf("%w of %s, which requires CREATE (C) or ADMIN (A) on the table or its namespace", target.ErrDescriptorDenied, t.name)
	}
	if message == nil {
		return protocol.TableDescriptor{}, cmp.Or(err, cluster.NewTableNotFoundError(t.name))
	}
	return protocol.DecodeTableDescriptor(message)
}

// validateExistingTable verifies that the table is enabled, and sets t.families to the server's definitions.
// If the user may not read them, it verifies the families of schema, which the caller then cannot do.
func (t *table) validateExistingTable(ctx context.Context, schema hbase.Schema) error {
	descriptor, err := t.fetchDescriptor(ctx)
	t.families = descriptor.Families
	if errors.Is(err, target.ErrDescriptorDenied) {
		err = t.probeFamilies(ctx, schema.Families)
	}
	if err != nil {
		return err
	}
	return t.locator.RunWithLayout(ctx, func(*cluster.Layout) error { return nil })
}

// probeFamilies reads one column of each family. A server verifies the family before the permission, so
// a denied read also proves that the family exists.
func (t *table) probeFamilies(ctx context.Context, families []hbase.Family) error {
	for _, family := range families {
		query := hbase.Query{Versions: 1, TimeRange: hbase.AllTime, Columns: []hbase.Column{{Family: []byte(family.Name)}}}
		_, err := t.getSingleRow(ctx, protocol.Get{Row: []byte{0}, Query: query})
		if cluster.IsException(err, "NoSuchColumnFamilyException") {
			return fmt.Errorf("table %s has no family %s", t.name, family.Name)
		}
		if err != nil && !cluster.IsAccessDenied(err) {
			return err
		}
	}
	return nil
}

// canKeepSeveralVersions is true for every family if the descriptor is unknown.
func (t *table) canKeepSeveralVersions(familyName []byte) bool {
	families := *cmp.Or(t.alteredFamilies.Load(), &t.families)
	return families == nil || slices.ContainsFunc(families, func(family hbase.Family) bool { return family.Versions > 1 && family.Name == string(familyName) })
}

func (t *table) Describe(ctx context.Context) (hbase.Description, error) {
	descriptor, err := t.fetchDescriptor(ctx)
	if err != nil {
		return hbase.Description{}, err
	}
	regions, err := t.locator.ListKeyRanges(ctx)
	return hbase.Description{Families: descriptor.Families, Regions: regions, Attributes: descriptor.Attributes}, err
}

func (t *table) Flush(ctx context.Context) error {
	t.maintenanceMu.Lock()
	defer t.maintenanceMu.Unlock()
	return t.locator.VisitRegions(ctx, t.cluster.FlushRegion)
}

func (t *table) Compact(ctx context.Context) error {
	t.maintenanceMu.Lock()
	defer t.maintenanceMu.Unlock()
	// A compaction requires the same permission as this call, but a server only logs that it is denied.
	descriptor, err := t.fetchDescriptor(ctx)
	if err != nil {
		return err
	}
	minorOnlyFamilies := listMinorOnlyFamilies(descriptor.Families, descriptor.Attributes)
	return t.locator.VisitRegions(ctx, func(ctx context.Context, region *cluster.Region) error {
		return t.cluster.CompactRegion(ctx, region, minorOnlyFamilies)
	})
}

// listMinorOnlyFamilies returns the families whose compaction policy ignores the request for a major compaction.
func listMinorOnlyFamilies(families []hbase.Family, attributes map[string]string) (names []string) {
	for _, family := range families {
		getSetting := func(name string) string { return cmp.Or(family.Config[name], attributes[name]) }
		if strings.HasSuffix(getSetting("hbase.hstore.engine.class"), ".StripeStoreEngine") ||
			strings.HasSuffix(getSetting("hbase.hstore.defaultengine.compactionpolicy.class"), ".FIFOCompactionPolicy") {
			names = append(names, family.Name)
		}
	}
	return names
}

func (t *table) Truncate(ctx context.Context) error {
	if t.tag == (ownerTag{}) {
		return fmt.Errorf("cannot truncate table %s: it is declared with existing: true", t.name)
	}
	defer t.locator.InvalidateCache()
	return t.session.runSchemaChange(ctx, func(ctx context.Context) error { return t.session.target.truncateOwnedTable(ctx, t.tag) })
}
