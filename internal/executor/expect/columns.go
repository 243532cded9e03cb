package expect

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/support/escape"
	"github.com/hbrun/hbrun/internal/support/suggest"
	"github.com/hbrun/hbrun/spec"
)

// findUnwritableColumn reports a selected column that neither the table's templates nor a step can
// write. It would be absent from both sides of a comparison with records. table may be nil.
func (c *Compiler) findUnwritableColumn(table *generators.Table, columns []hbase.Column, pos spec.Pos) *spec.Diagnostic {
	if table == nil || len(table.Spec.Cells) == 0 || table.Spec.HasErrors {
		return nil
	}
	literalColumns := map[string]bool{}
	for i := 0; len(columns) > 1 && i < len(table.Spec.Cells); i++ {
		if name, isLiteral := table.Spec.Cells[i].Key.GetLiteral(); isLiteral {
			literalColumns[name] = true
		}
	}
	for _, column := range columns {
		name := action.FormatColumn(column)
		canWrite := literalColumns[name] || slices.ContainsFunc(table.Spec.Cells, func(cell spec.Pair[*spec.Cell]) bool {
			return canGenerateColumn(cell.Key.Parts, name, column.WholeFamily)
		})
		// HBase itself rejects an unknown family.
		if canWrite || c.HasLiteralWrite(table, column) || table.GetFamilyHint(string(column.Family)) != "" {
			continue
		}
		names := make([]string, len(table.Spec.Cells))
		for i, cell := range table.Spec.Cells {
			names[i] = cell.Key.Text
		}
		return pos.NewDiagnostic("the cells of table %s never write %s, so the expected records cannot check it", table.Name.Text, escape.FormatBinary(name)).
			WithHint(suggest.FormatHintOr(name, names, "remove it from columns, or add it to the table's cells"))
	}
	return nil
}

// canGenerateColumn matches name against a column template, in which a placeholder is any bytes.
func canGenerateColumn(parts []spec.Part, name string, isFamily bool) bool {
	literals := []string{""} // the text around the placeholders
	for _, part := range parts {
		if part.Placeholder != nil {
			literals = append(literals, "")
		} else {
			literals[len(literals)-1] += part.Bytes
		}
	}
	if isFamily {
		return strings.HasPrefix(literals[0], name+":") || len(literals) > 1 && strings.HasPrefix(name, literals[0])
	}
	if len(literals) == 1 {
		return name == literals[0]
	}
	rest, matches := strings.CutPrefix(name, literals[0])
	for i := 1; matches && i < len(literals)-1; i++ {
		_, rest, matches = strings.Cut(rest, literals[i])
	}
	return matches && strings.HasSuffix(rest, literals[len(literals)-1])
}

// A projection applies a read's columns, time range and versions to expected rows. A family's own
// versions attribute is not applied: a schema that keeps too few versions must fail the check.
type projection struct {
	query *hbase.Query
	// columnSet replaces a linear search of a long list of columns.
	columnSet map[string]bool
	buffer    hbase.Block
}

// projectRow returns a block that is valid until the next call.
func (p *projection) projectRow(row hbase.Block) hbase.Block {
	selected, remainingVersions := p.buffer[:0], 0
	var previous hbase.Cell
	for cell := range row.IterateCells() {
		if previous == nil || !hbase.IsSameColumn(previous, cell) {
			previous, remainingVersions = cell, 0
			if p.selectsColumn(cell) {
				remainingVersions = p.query.Versions
			}
		}
		if remainingVersions > 0 && p.selectsTimestamp(cell) {
			selected = selected.AppendCell(cell)
			remainingVersions--
		}
	}
	p.buffer = selected
	return selected
}

func (p *projection) selectsCell(cell hbase.Cell) bool {
	return p.selectsColumn(cell) && p.selectsTimestamp(cell)
}

// selectsTimestamp is true for a timestamp that the server assigns, which is not known.
func (p *projection) selectsTimestamp(cell hbase.Cell) bool {
	return cell.GetTimestamp() == hbase.LatestTimestamp || p.query.TimeRange.Contains(cell.GetTimestamp())
}

func (p *projection) selectsColumn(cell hbase.Cell) bool {
	const maxLinearSearch = 8
	columns := p.query.Columns
	family, qualifier := cell.GetColumn()
	if len(columns) <= maxLinearSearch {
		return len(columns) == 0 || slices.ContainsFunc(columns, func(column hbase.Column) bool {
			return bytes.Equal(column.Family, family) && (column.WholeFamily || bytes.Equal(column.Qualifier, qualifier))
		})
	}
	if p.columnSet == nil {
		p.columnSet = map[string]bool{}
		for _, column := range columns {
			p.columnSet[action.FormatColumn(column)] = true
		}
	}
	return p.columnSet[string(family)] || p.columnSet[cell.GetColumnName()]
}
