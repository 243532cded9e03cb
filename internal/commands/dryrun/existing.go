package dryrun

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/target"
)

// A Source is a cluster whose tables a dry run samples. The steps never access it.
type Source struct {
	// Cluster is nil if existing tables start empty.
	Cluster target.Target
	// SampleRows is the size of the sample of each table.
	SampleRows int
}

// sampleExistingTables returns a sample of each existing table, by schema name.
func (s Source) sampleExistingTables(ctx context.Context, file executor.File, tables []*generators.Table) (map[string]*Sample, []result.Problem) {
	samples := map[string]*Sample{}
	for _, table := range tables {
		if table.Schema.Ownership != hbase.Existing {
			continue
		}
		err := target.InspectTable(ctx, s.Cluster, table.Schema.Name, func(stored target.ReadOnlyTable) (err error) {
			samples[table.Schema.Name], err = s.sampleTable(ctx, stored, &table.Schema)
			return err
		})
		if err != nil {
			problem := executor.ConvertError(table.Name.Pos, fmt.Errorf("cannot sample table %s: %w", table.Schema.Name, err))
			problem.Status = result.Aborted // Status 1 would mean a finding.
			return nil, []result.Problem{problem}
		}
	}
	if len(samples) == 0 {
		diagnostic := file.Scenario.NewDiagnostic("--target samples existing tables, and this file declares none")
		return nil, []result.Problem{executor.ConvertDiagnostic(diagnostic.WithHint("add existing: true to each table that is on the cluster"))}
	}
	return samples, nil
}

// sampleTable also replaces the families and splits of schema with those of stored.
func (s Source) sampleTable(ctx context.Context, stored target.ReadOnlyTable, schema *hbase.Schema) (*Sample, error) {
	description, err := stored.Describe(ctx)
	isDenied := errors.Is(err, target.ErrDescriptorDenied)
	switch {
	case isDenied:
		description.Regions = []hbase.Region{{}}
	case err != nil:
		return nil, err
	default:
		schema.Families, schema.Splits = description.Families, description.ListSplits()
	}
	sample, err := readSample(ctx, stored, description.Regions, s.SampleRows)
	if err != nil {
		return nil, err
	}
	sample.HasRegions = !isDenied
	for _, row := range sample.Rows {
		for cell := range row.IterateCells() {
			if name := string(cell.GetFamily()); hbase.FindFamily(schema.Families, name) == nil {
				schema.Families = append(schema.Families, hbase.NewFamily(name))
			}
		}
	}
	*schema = schema.CloneSchema()
	return sample, nil
}

// simplifySchema removes the settings that only a cluster can apply, such as coprocessors.
func simplifySchema(schema hbase.Schema) hbase.Schema {
	const noLimit = "0"
	schema.Attributes = map[string]string{hbase.CellSizeLimitAttribute: noLimit}
	if schema.Ownership != hbase.Existing {
		return schema
	}
	schema.Ownership, schema.Families = hbase.Exact, slices.Clone(schema.Families)
	for i, family := range schema.Families {
		simple := hbase.NewFamily(family.Name)
		simple.Versions, simple.MinVersions, simple.TTLSeconds = family.Versions, max(family.MinVersions, 0), family.TTLSeconds
		schema.Families[i] = simple
	}
	return schema
}

// An existingTable is the engine's substitute for an existing table.
type existingTable struct {
	target.Table
	schema hbase.Schema
}

// Describe reports the settings that simplifySchema removed, so that the table matches its declaration.
func (t existingTable) Describe(ctx context.Context) (hbase.Description, error) {
	description, err := t.Table.Describe(ctx)
	description.Families, description.Attributes = t.schema.Families, t.schema.Attributes
	return description, err
}

func (s *Sample) copyRows(ctx context.Context, table target.Table) error {
	return table.Load(ctx, func(yield func(hbase.Block, error) bool) {
		for _, row := range s.Rows {
			if !yield(row.Block, nil) {
				return
			}
		}
	}, target.LoadOptions{})
}
