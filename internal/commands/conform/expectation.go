package conform

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/yamlwrite"
)

// buildExpectation returns the value of expect that passes for result and for no other result.
func (s *step) buildExpectation(result *stepResult, hasScanMetrics bool) *yamlwrite.Node {
	expectation := yamlwrite.NewMapping().SetFlowStyle()
	switch {
	case result.exceptionClass != "":
		expectation.AddField("error", yamlwrite.NewText(result.exceptionClass))
	case s.check != nil:
		expectation.AddField("value", yamlwrite.NewBool(result.isApplied))
	case s.action == actionDescribe:
		expectation.AddField("that", yamlwrite.NewSource(strings.Join(listConditions(result.description), " && ")))
	case s.isRead() || s.action == actionIncrement || s.action == actionAppend:
		addExpectedRows(expectation, result.rows)
		addFieldIf(s.action == actionScan && hasScanMetrics, expectation, "that", yamlwrite.NewSource(fmt.Sprint("result.scanned == ", result.scannedRowCount)))
	}
	return expectation
}

// listConditions returns one expression on the result of a describe step per compared attribute.
func listConditions(description hbase.Description) (conditions []string) {
	for _, f := range description.Families {
		family := fmt.Sprintf("result.value.families[%q].", f.Name)
		conditions = append(conditions,
			fmt.Sprintf("%sversions == %d", family, f.Versions), fmt.Sprintf("%smin_versions == %d", family, f.MinVersions),
			fmt.Sprintf("%scompression == %q", family, f.Compression), fmt.Sprintf("%sbloomfilter == %q", family, f.BloomFilter),
			fmt.Sprintf("%sdata_block_encoding == %q", family, f.DataBlockEncoding),
			fmt.Sprintf("%sblocksize == %d", family, f.BlockSize), fmt.Sprintf("%sin_memory == %t", family, f.InMemory))
	}
	for i, region := range description.Regions {
		conditions = append(conditions, fmt.Sprintf(`hex(result.value.regions[%d].start) == "%x"`, i, region.Start))
	}
	return conditions
}

// addExpectedRows uses keys and values if a rows mapping cannot represent the result: if a row
// occurs twice, or if one of several versions of a column has a server-assigned timestamp.
func addExpectedRows(expectation *yamlwrite.Node, rows []hbase.Block) {
	rowsByKey, isRepresentable := yamlwrite.NewMapping(), true
	var keys, values [][]byte
	for _, row := range rows {
		key := row.GetRowKey()
		columns, ok := buildExpectedColumns(slices.Collect(row.IterateCells()))
		isRepresentable = isRepresentable && ok && !slices.ContainsFunc(keys, func(other []byte) bool { return bytes.Equal(other, key) })
		rowsByKey.AddEntry(yamlwrite.NewText(key), columns)
		keys = append(keys, key)
		for c := range row.IterateCells() {
			values = append(values, c.GetValue())
		}
	}
	if isRepresentable {
		expectation.AddField("rows", rowsByKey)
	} else {
		expectation.AddField("keys", yamlwrite.NewList(keys, yamlwrite.NewText)).AddField("values", yamlwrite.NewList(values, yamlwrite.NewText))
	}
}

func buildExpectedColumns(cells []hbase.Cell) (columns *yamlwrite.Node, isRepresentable bool) {
	columns = yamlwrite.NewMapping()
	for len(cells) > 0 {
		first, versionCount := cells[0], 0
		expected, hasServerTimestamp := yamlwrite.NewMapping(), false
		for ; versionCount < len(cells) && hbase.IsSameColumn(cells[versionCount], first); versionCount++ {
			version := cells[versionCount]
			hasServerTimestamp = hasServerTimestamp || version.GetTimestamp() == hbase.LatestTimestamp
			expected.AddEntry(yamlwrite.NewInt(version.GetTimestamp()), yamlwrite.NewText(version.GetValue()))
		}
		if hasServerTimestamp {
			if versionCount > 1 {
				return columns, false
			}
			expected = yamlwrite.NewText(first.GetValue())
		}
		columns.AddEntry(newColumnNode(first.GetColumn()), expected)
		cells = cells[versionCount:]
	}
	return columns, true
}
