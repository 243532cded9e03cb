package native

import (
	"context"
	"fmt"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native/cluster"
)

// changeRegions calls change with the current layout, and then compacts the regions in the key range
// that it returns.
func (t *table) changeRegions(ctx context.Context, change func(*target.TableLayout, cluster.RegionChanger) (hbase.Region, error)) error {
	t.maintenanceMu.Lock()
	defer t.maintenanceMu.Unlock()
	schema, err := t.fetchSchema(ctx)
	if err != nil {
		return err
	}
	changer := cluster.RegionChanger{Locator: t.cluster.NewLocator(t.name), MinorOnlyFamilies: listMinorOnlyFamilies(schema.Families, schema.Attributes)}
	regions, err := changer.ListKeyRanges(ctx)
	if err != nil {
		return err
	}
	keyRange, err := change(&target.TableLayout{Schema: schema, Regions: regions}, changer)
	if err != nil || !schema.IsCompactionEnabled() {
		return err
	}
	if err := changer.CompactReferences(ctx, keyRange); err != nil {
		return fmt.Errorf("the regions of table %s have changed, but the new ones were not compacted: %w", t.name, err)
	}
	return nil
}

func (t *table) Split(ctx context.Context, row []byte) (boundary []byte, _ error) {
	err := t.changeRegions(ctx, func(layout *target.TableLayout, changer cluster.RegionChanger) (hbase.Region, error) {
		index, row, err := layout.PlanSplit(ctx, t, row, func() ([]int64, error) { return changer.GetRegionSizes(ctx, layout.Regions) })
		if err == nil {
			boundary, err = changer.SplitRegion(ctx, layout.Regions[index].Start, row)
		}
		return layout.Regions[index], err
	})
	return boundary, err
}

func (t *table) Merge(ctx context.Context, row []byte) (boundary []byte, _ error) {
	err := t.changeRegions(ctx, func(layout *target.TableLayout, changer cluster.RegionChanger) (hbase.Region, error) {
		upper, err := layout.PlanMerge(row)
		if err != nil {
			return hbase.Region{}, err
		}
		boundary = layout.Regions[upper].Start
		return layout.Regions[upper], changer.MergeRegions(ctx, boundary)
	})
	return boundary, err
}

func (t *table) Move(ctx context.Context, row []byte) error {
	t.maintenanceMu.Lock()
	defer t.maintenanceMu.Unlock()
	return cluster.RegionChanger{Locator: t.cluster.NewLocator(t.name)}.MoveRegions(ctx, row)
}
