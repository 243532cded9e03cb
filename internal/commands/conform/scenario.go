package conform

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/yamlwrite"
)

func addFieldIf(condition bool, mapping *yamlwrite.Node, key string, value *yamlwrite.Node) {
	if condition {
		mapping.AddField(key, value)
	}
}

func newColumnNode(family, qualifier []byte) *yamlwrite.Node {
	return yamlwrite.NewText(string(family) + ":" + string(qualifier))
}

func (c *comparison) buildDifference(name string) Difference {
	last := len(c.steps) - 1
	lastStep := &c.steps[last]
	return Difference{
		Name: name, LastStep: lastStep.formatStep(), Scenario: c.formatScenario(name),
		CandidateResult: lastStep.buildExpectation(&c.lastCandidateResult, c.hasScanMetrics).FormatFlow(),
		ReferenceResult: lastStep.buildExpectation(&c.referenceResults[last], c.hasScanMetrics).FormatFlow(),
	}
}

// formatScenario returns the test case as a scenario file that expects the reference's results.
func (c *comparison) formatScenario(name string) []byte {
	var steps []*yamlwrite.Node
	for i := range c.steps {
		s := &c.steps[i]
		expectation := s.buildExpectation(&c.referenceResults[i], c.hasScanMetrics)
		steps = append(steps, yamlwrite.NewMapping().AddField(string(s.action), s.buildOptions()))
		addFieldIf(!expectation.IsEmpty(), steps[i], "expect", expectation)
	}
	return []byte(yamlwrite.NewMapping().
		AddField("name", yamlwrite.NewText(name)).
		AddField("tables", yamlwrite.NewMapping().AddField(tableName, c.buildTable())).
		AddField("steps", yamlwrite.NewList(steps, func(node *yamlwrite.Node) *yamlwrite.Node { return node })).
		FormatBlock())
}

func (t testCase) buildTable() *yamlwrite.Node {
	families := yamlwrite.NewMapping()
	for _, family := range t.schema.Families {
		families.AddEntry(yamlwrite.NewText(family.Name), buildAttributes(family))
	}
	table := yamlwrite.NewMapping().AddField("families", families)
	addFieldIf(len(t.schema.Splits) > 0, table, "splits", yamlwrite.NewList(t.schema.Splits, yamlwrite.NewText).SetFlowStyle())
	if slices.ContainsFunc(t.steps, func(s step) bool { return s.action == actionLoad }) {
		// These are the fields of buildRecord.
		table.AddField("rowkey", yamlwrite.NewSource("${row}")).
			AddField("cells", yamlwrite.NewMapping().AddField("${family}:${qualifier}", yamlwrite.NewSource("${value}")).SetFlowStyle()).
			AddField("timestamp", yamlwrite.NewSource("${version}"))
	}
	return table
}

func (c stepCell) buildRecord() *yamlwrite.Node {
	return yamlwrite.NewMapping().AddField("row", yamlwrite.NewText(c.row)).AddField("family", yamlwrite.NewText(c.family)).
		AddField("qualifier", yamlwrite.NewText(c.qualifier)).AddField("version", yamlwrite.NewInt(c.timestamp)).
		AddField("value", yamlwrite.NewText(c.value))
}

// buildAttributes omits the attributes that have their default value.
func buildAttributes(f hbase.Family) *yamlwrite.Node {
	node, config, defaults := yamlwrite.NewMapping().SetFlowStyle(), yamlwrite.NewMapping(), hbase.NewFamily(f.Name)
	addFieldIf(f.Versions != defaults.Versions, node, "versions", yamlwrite.NewInt(f.Versions))
	addFieldIf(f.MinVersions != defaults.MinVersions, node, "min_versions", yamlwrite.NewInt(f.MinVersions))
	addFieldIf(f.TTLSeconds != defaults.TTLSeconds, node, "ttl", yamlwrite.NewSource(fmt.Sprintf("%ds", f.TTLSeconds)))
	addFieldIf(f.KeepDeletedCells != defaults.KeepDeletedCells, node, "keep_deleted_cells", yamlwrite.NewSource(strings.ToLower(f.KeepDeletedCells)))
	addFieldIf(f.Compression != defaults.Compression, node, "compression", yamlwrite.NewSource(f.Compression))
	addFieldIf(f.BloomFilter != defaults.BloomFilter, node, "bloomfilter", yamlwrite.NewSource(f.BloomFilter))
	addFieldIf(f.DataBlockEncoding != defaults.DataBlockEncoding, node, "data_block_encoding", yamlwrite.NewSource(f.DataBlockEncoding))
	addFieldIf(f.BlockSize != defaults.BlockSize, node, "blocksize", yamlwrite.NewInt(f.BlockSize))
	addFieldIf(f.InMemory, node, "in_memory", yamlwrite.NewBool(true))
	for _, name := range slices.Sorted(maps.Keys(f.Config)) {
		config.AddEntry(yamlwrite.NewText(name), yamlwrite.NewText(f.Config[name]))
	}
	addFieldIf(!config.IsEmpty(), node, "config", config)
	return node
}

// formatStep returns the step as one line of a scenario file.
func (s *step) formatStep() string { return string(s.action) + ": " + s.buildOptions().FormatFlow() }

func (s *step) buildOptions() *yamlwrite.Node {
	options := yamlwrite.NewMapping().AddField("table", yamlwrite.NewText(tableName)).SetFlowStyle()
	switch s.action {
	case actionFlush, actionCompact, actionTruncate, actionDescribe:
		return yamlwrite.NewText(tableName)
	case actionSleep:
		return yamlwrite.NewSource(sleepDuration.String())
	case actionLoad:
		options.AddField("from", yamlwrite.NewList(s.cells, stepCell.buildRecord)).AddField("overwrite", yamlwrite.NewBool(true))
		addFieldIf(s.isBulk, options, "bulk", yamlwrite.NewBool(true))
	case actionGet, actionScan:
		s.addReadOptions(options)
	default:
		s.addMutationOptions(options)
	}
	return options
}

func (s *step) addColumns(options *yamlwrite.Node) {
	addFieldIf(len(s.Columns) > 0, options, "columns", yamlwrite.NewList(s.Columns, func(column hbase.Column) *yamlwrite.Node {
		if column.WholeFamily {
			return yamlwrite.NewText(column.Family)
		}
		return newColumnNode(column.Family, column.Qualifier)
	}))
}

func (s *step) addReadOptions(options *yamlwrite.Node) {
	addFieldIf(s.action == actionGet, options, "row", yamlwrite.NewList(s.rows, yamlwrite.NewText))
	addFieldIf(len(s.Start) > 0, options, "start", yamlwrite.NewText(s.Start))
	addFieldIf(len(s.Start) > 0 && !s.IncludeStart, options, "include_start", yamlwrite.NewBool(false))
	addFieldIf(len(s.Stop) > 0, options, "stop", yamlwrite.NewText(s.Stop))
	addFieldIf(s.IncludeStop, options, "include_stop", yamlwrite.NewBool(true))
	addFieldIf(s.Reversed, options, "reversed", yamlwrite.NewBool(true))
	addFieldIf(s.Limit > 0, options, "limit", yamlwrite.NewInt(s.Limit))
	s.addColumns(options)
	addFieldIf(s.Versions > 1, options, "versions", yamlwrite.NewInt(s.Versions))
	addFieldIf(s.TimeRange != hbase.AllTime, options, "time_range", yamlwrite.NewList([]int64{s.TimeRange.From, s.TimeRange.To}, yamlwrite.NewInt))
	if s.Filter != nil {
		options.AddField("filter", yamlwrite.NewText(s.Filter.String()))
	}
}

func (s *step) addMutationOptions(options *yamlwrite.Node) {
	options.AddField("row", yamlwrite.NewText(s.rows[0]))
	cells := yamlwrite.NewMapping()
	for _, c := range s.cells {
		value := yamlwrite.NewText(c.value)
		if s.action == actionIncrement {
			value = yamlwrite.NewInt(int64(binary.BigEndian.Uint64(c.value)))
		}
		cells.AddEntry(newColumnNode(c.family, c.qualifier), value)
	}
	addFieldIf(!cells.IsEmpty(), options, "cells", cells)
	s.addColumns(options)
	hasTimestamp := s.timestamp != hbase.LatestTimestamp
	addFieldIf(hasTimestamp && !s.deletesVersion, options, "timestamp", yamlwrite.NewInt(s.timestamp))
	addFieldIf(hasTimestamp && s.deletesVersion, options, "version", yamlwrite.NewInt(s.timestamp))
	addFieldIf(!hasTimestamp && s.deletesVersion, options, "version", yamlwrite.NewSource("latest"))
	addFieldIf(s.ttl > 0, options, "ttl", yamlwrite.NewSource(fmt.Sprintf("%dms", s.ttl.Milliseconds())))
	if s.check != nil {
		options.AddField("check", buildCheck(s.check))
	}
}

func buildCheck(check *hbase.Check) *yamlwrite.Node {
	node := yamlwrite.NewMapping()
	if check.Filter != nil {
		return node.AddField("filter", yamlwrite.NewText(check.Filter.String()))
	}
	node.AddField("column", newColumnNode(check.Family, check.Qualifier))
	if len(check.Value) == 0 {
		return node.AddField("absent", yamlwrite.NewBool(true))
	}
	return node.AddField("equals", yamlwrite.NewText(check.Value))
}
