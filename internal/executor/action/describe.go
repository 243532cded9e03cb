package action

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

var (
	descriptionShape = value.NewShape("families", "regions")
	regionShape      = &value.Shape{Names: []string{"start", "stop", "rows"}, IsRecord: true}
	keyRangeShape    = &value.Shape{Names: regionShape.Names[:2], IsRecord: true}
	familyShape      = value.NewShape("versions", "min_versions", "ttl", "keep_deleted_cells", "compression",
		"bloomfilter", "data_block_encoding", "blocksize", "in_memory", "config")
)

func (c *Compiler) compileDescribe(scope expression.Scope, step *spec.Step) Action {
	if step.Describe == nil {
		return Action{}
	}
	option := c.compileTable(scope, c.Program, step.Describe, readAccess)
	// The counts need a scan of the whole table. The result of a loop is a list, whose uses are not tracked.
	countsRows := expectsRowCounts(step.Expect) || step.As != nil && (len(step.For) > 0 || step.Repeat != nil)
	resultType := newDescribeResultType(func() {
		if !c.finished {
			countsRows = true
		}
	})
	return Action{ResultType: resultType, Execute: func(r *Runtime) (value.Value, error) {
		table, err := option.resolveTable(r.Session, r.Env)
		if err != nil {
			return value.Nil, err
		}
		description, err := table.Handle.Describe(r.Env.Context)
		if err != nil {
			return value.Nil, err
		}
		var families value.MapBuilder
		for _, family := range description.Families {
			families.SetValue(family.Name, describeFamily(family))
		}
		regions := make([]value.Value, len(description.Regions))
		for i, region := range description.Regions {
			if !countsRows {
				regions[i] = keyRangeShape.NewMapping(value.NewBytes(region.Start), value.NewBytes(region.Stop))
				continue
			}
			rowCount, err := countRows(r.Env.Context, table, region)
			if err != nil {
				return value.Nil, err
			}
			regions[i] = regionShape.NewMapping(value.NewBytes(region.Start), value.NewBytes(region.Stop), value.NewInt(rowCount))
		}
		return valueResultShape.NewMapping(descriptionShape.NewMapping(families.BuildValue(), value.NewList(regions))), nil
	}}
}

// newDescribeResultType returns a type that calls onRowCountUse if an expression can observe the rows of a region.
func newDescribeResultType(onRowCountUse func()) *expression.Type {
	onUse := func(member string) {
		if member == "" || member == "rows" {
			onRowCountUse()
		}
	}
	region, description := expression.NewMappingType(regionShape.Names...), expression.NewMappingType(descriptionShape.Names...)
	resultType := expression.NewMappingType(valueResultShape.Names...)
	region.OnUse, description.OnUse, resultType.OnUse = onUse, onUse, onUse
	resultType.Members[0].Type, description.Members[1].Type = description, &expression.Type{Item: region, OnUse: onUse}
	return resultType
}

// expectsRowCounts reports whether expect may compare the rows of a region, or --update may write them.
func expectsRowCounts(expect *spec.Expect) bool {
	switch {
	case expect == nil:
		return false
	case expect.Value == nil:
		return len(expect.Blanks) > 0 || len(expect.That) == 0 && expect.Error == nil
	}
	return expect.Match == nil || !strings.HasPrefix(expect.Match.Text, "contains") || canContainRowCounts(expect.Value)
}

// canContainRowCounts is false if node is a mapping with literal keys, or a list of them, that has no rows.
func canContainRowCounts(node *spec.Value) bool {
	return node == nil || node.Kind == spec.ScalarValue || slices.ContainsFunc(node.List, canContainRowCounts) ||
		slices.ContainsFunc(node.Mapping, func(entry spec.Pair[*spec.Value]) bool {
			key, isLiteral := entry.Key.GetLiteral()
			return !isLiteral || key == "rows" || key == "regions" && canContainRowCounts(entry.Value)
		})
}

// describeFamily returns the attributes with the names and types that a scenario uses.
func describeFamily(family hbase.Family) value.Value {
	ttl := value.NewDuration(time.Duration(family.TTLSeconds) * time.Second)
	if family.TTLSeconds == hbase.Forever {
		ttl = value.NewText("forever")
	}
	config := &value.Shape{Names: slices.Sorted(maps.Keys(family.Config)), IsSparse: true}
	return familyShape.NewMapping(
		value.NewInt(family.Versions), value.NewInt(family.MinVersions), ttl, value.ParseUnquoted(strings.ToLower(family.KeepDeletedCells)),
		value.NewText(family.Compression), value.NewText(family.BloomFilter), value.NewText(family.DataBlockEncoding),
		value.NewInt(family.BlockSize), value.NewBool(family.InMemory),
		config.NewMapping(value.ConvertToList(config.Names, func(name string) value.Value { return value.NewText(family.Config[name]) }).GetItems()...))
}

func countRows(ctx context.Context, table *Table, region hbase.Region) (rowCount int64, err error) {
	scan := hbase.Scan{Query: defaultQuery, Start: region.Start, IncludeStart: true, Stop: region.Stop}
	scan.SkipsBlockCache = true
	scan.Filter, err = filter.ParseFilter("FirstKeyOnlyFilter() AND KeyOnlyFilter()")
	if err != nil {
		return 0, err
	}
	_, err = table.Handle.Scan(ctx, scan, func(rows hbase.Block) error {
		for range rows.IterateRows() {
			rowCount++
		}
		return nil
	})
	return rowCount, err
}
