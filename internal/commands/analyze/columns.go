package analyze

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/commands/dryrun"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/internal/support/escape"
	"github.com/hbrun/hbrun/spec"
)

// A row is wide from minGrowingCells cells if it gains columns with time, from minUniqueCells cells if other rows
// do not have its columns, and from minWideCells cells in any case.
const (
	minGrowingCells = 100
	minUniqueCells  = 1000
	minWideCells    = dryrun.MaxSampleCells
)

// columnStats describe the columns of a table after the last step.
type columnStats struct {
	// literalColumns are the columns that the table's cells name without a placeholder.
	literalColumns  map[string]bool
	orderByFamily   map[string]*numberOrder
	widestRow       hbase.Block
	widestCellCount int
}

func newColumnStats(table *spec.Table) *columnStats {
	stats := &columnStats{literalColumns: map[string]bool{}, orderByFamily: map[string]*numberOrder{}}
	for _, cell := range table.Cells {
		if name, isLiteral := cell.Key.GetLiteral(); isLiteral {
			stats.literalColumns[name] = true
		}
	}
	return stats
}

func (c *columnStats) isLiteral(cell hbase.Cell) bool {
	var buffer [64]byte
	return c.literalColumns[string(append(append(append(buffer[:0], cell.GetFamily()...), ':'), cell.GetQualifier()...))]
}

func (c *columnStats) addRow(row hbase.Block) {
	var previous hbase.Cell
	cellCount := 0
	for cell := range row.IterateCells() {
		cellCount++
		if c.isLiteral(cell) || previous != nil && hbase.IsSameColumn(previous, cell) {
			continue
		}
		if family := cell.GetFamily(); previous != nil && bytes.Equal(previous.GetFamily(), family) {
			if c.orderByFamily[string(family)] == nil {
				c.orderByFamily[string(family)] = &numberOrder{}
			}
			c.orderByFamily[string(family)].addPair(previous.GetQualifier(), cell.GetQualifier(), cell.GetRow())
		}
		previous = cell
	}
	if cellCount > c.widestCellCount {
		c.widestRow, c.widestCellCount = row, cellCount
	}
}

// A columnTemplate is a key of the table's cells that has a placeholder.
type columnTemplate struct {
	*spec.Template
	placeholders []*placeholder
}

func (t columnTemplate) isHashed() bool {
	return !slices.ContainsFunc(t.placeholders, func(p *placeholder) bool { return !p.isHashed() })
}

// listColumnTemplates returns the templates that can produce a column of family.
func (d *design) listColumnTemplates(family string) (templates []columnTemplate) {
	for _, cell := range d.table.Spec.Cells {
		template := columnTemplate{Template: cell.Key}
		for _, part := range cell.Key.Parts {
			if part.Placeholder != nil {
				template.placeholders = append(template.placeholders, d.newPlaceholder(part.Placeholder))
			}
		}
		if name, _, hasFamily := strings.Cut(cell.Key.Text, ":"); template.placeholders != nil && (!hasFamily || name == family || strings.Contains(name, "${")) {
			templates = append(templates, template)
		}
	}
	return templates
}

// getColumnPos returns the position of the first of templates, or else of the step that writes the most.
func (d *design) getColumnPos(templates []columnTemplate) spec.Pos {
	if len(templates) > 0 {
		return templates[0].Pos
	}
	return d.findBusiestStep()
}

// checkQualifierOrder reports numbered columns that a read returns in text order.
func (d *design) checkQualifierOrder() {
	const minNumberedColumns = 20
	for _, family := range slices.Sorted(maps.Keys(d.columns.orderByFamily)) {
		order := d.columns.orderByFamily[family]
		pair, all := order.findUnpaddedPair(), d.listColumnTemplates(family)
		templates := slices.DeleteFunc(slices.Clone(all), columnTemplate.isHashed)
		if pair == nil || len(all) > 0 && len(templates) == 0 {
			continue
		}
		// A number after a letter is part of a name, such as user12, unless a template appends it or it counts up.
		if pair.offset > 0 && isAlphanumeric(pair.first[pair.offset-1]) {
			appendsNumber := regexp.MustCompile(string(pair.first[pair.offset-1]) + `(\$\{|%d|["']\s*\+)`)
			templates = slices.DeleteFunc(templates, func(t columnTemplate) bool { return !appendsNumber.MatchString(t.Text) })
			if len(templates) == 0 && (len(all) > 0 || order.pairCount < minNumberedColumns || order.consecutiveCount*2 < order.pairCount) {
				continue
			}
		}
		name := "n"
		if len(templates) == 1 && len(templates[0].placeholders) == 1 {
			name = templates[0].placeholders[0].source
		}
		prefix := escape.FormatBinary(family) + ":"
		d.addFinding(analysis.Order, d.getColumnPos(templates),
			fmt.Sprintf("the qualifiers of family %s do not sort in value order, because their decimal digits are not padded to a fixed width", escape.FormatBinary(family)),
			newExample(pair.row, "column %s%s", prefix, pair.first), newExample(pair.row, "column %s%s, but sorts later", prefix, pair.second),
			formatPaddingSuggestion(name, len(pair.firstNumber)))
	}
}

// checkWideRows reports a row that is very wide, or that grows without a limit.
func (d *design) checkWideRows(ctx context.Context, table dryrun.Table) error {
	row, cellCount := d.columns.widestRow, d.columns.widestCellCount
	if cellCount < minGrowingCells || d.hasHotRow {
		return nil
	}
	cells := listLargestFamily(row)
	family := hbase.FindFamily(d.table.Schema.Families, string(cells[0].GetFamily()))
	templates := d.listColumnTemplates(string(cells[0].GetFamily()))
	count := humanize.Comma(int64(cellCount))
	if d.sample != nil && cellCount >= dryrun.MaxSampleCells {
		count = "at least " + count
	}
	message := fmt.Sprintf("one row has %s cells, and a row is never split between regions", count)
	if cellCount < minWideCells {
		columns := slices.CompactFunc(slices.Clone(cells), hbase.IsSameColumn)
		if family != nil && family.TTLSeconds != hbase.Forever || len(columns) < minGrowingCells || d.hasTimeInKey(row.GetRowKey()) {
			return nil
		}
		if isGrowing, err := d.isGrowing(ctx, table, columns, templates); !isGrowing {
			return err
		}
		message = fmt.Sprintf("new records add columns to the same rows, which grow without a limit: one has %s cells, and a row is never split between regions", count)
	}
	describeCell := func(cell hbase.Cell, position string) analysis.Example {
		return newExample(cell.GetRow(), "%s column %s", position, escape.FormatBinary(cell.GetColumnName()))
	}
	d.addFinding(analysis.WideRow, d.getColumnPos(templates), message, describeCell(cells[0], "first"), describeCell(cells[len(cells)-1], "last"),
		"move the qualifier into the row key, or end the key with a period such as the day, or give the family a ttl")
	return nil
}

// listLargestFamily returns the cells of the family that has the most cells in row.
func listLargestFamily(row hbase.Block) (largest []hbase.Cell) {
	var current []hbase.Cell
	for cell := range row.IterateCells() {
		if len(current) > 0 && !bytes.Equal(current[0].GetFamily(), cell.GetFamily()) {
			current = nil
		}
		current = append(current, cell)
		if len(current) > len(largest) {
			largest = current
		}
	}
	return largest
}

// hasTimeInKey reports whether a new period starts a new row.
func (d *design) hasTimeInKey(key []byte) bool {
	_, _, found := findTime(key)
	return found || slices.ContainsFunc(d.listRecordLogs(), func(w *writeLog) bool {
		times := listTimeFields(w.samples)
		return len(times) > 0 && w.samples[0].usesField(times[0].name) || slices.ContainsFunc(w.samples[0].parts, func(part generators.KeyPart) bool {
			return slices.ContainsFunc(part.Fields, getTimeNameRegexp().MatchString)
		})
	})
}

// listRecordLogs returns the logs of all designs of the table that have a sample.
func (d *design) listRecordLogs() []*writeLog {
	logs := slices.Clone(d.writeLogs)
	for _, step := range d.stepDesigns {
		logs = append(logs, step.keyLogs...)
	}
	return slices.DeleteFunc(logs, func(w *writeLog) bool { return len(w.samples) == 0 })
}

// isGrowing reports whether the columns of one row are times, or the IDs of events. A fixed set of attributes,
// and the IDs of related entities, also occur in other rows.
func (d *design) isGrowing(ctx context.Context, table dryrun.Table, columns []hbase.Cell, templates []columnTemplate) (bool, error) {
	unique, timeCount := map[string]bool{}, 0
	for _, cell := range columns {
		unique[cell.GetColumnName()] = true
		if _, _, isTime := findTime(cell.GetQualifier()); isTime {
			timeCount++
		}
	}
	hasArrivalTime, usesTime := false, timeCount*10 >= len(columns)*9
	for _, w := range d.listRecordLogs() {
		for _, eventTime := range listArrivalTimeFields(w.samples) {
			hasArrivalTime = true
			usesTime = usesTime || slices.ContainsFunc(templates, func(t columnTemplate) bool {
				return slices.ContainsFunc(t.placeholders, func(p *placeholder) bool { return p.mentionsName(eventTime.name) && !p.isPeriodic() })
			})
		}
	}
	if usesTime || !hasArrivalTime && (len(columns) < minUniqueCells || d.rowCount < 2) {
		return usesTime, nil
	}
	err := table.VisitRows(ctx, 1, func(row hbase.Block) {
		if !bytes.Equal(row.GetRowKey(), columns[0].GetRow()) {
			for cell := range row.IterateCells() {
				delete(unique, cell.GetColumnName())
			}
		}
	})
	return err == nil && len(unique)*10 >= len(columns)*9, err
}

// isPeriodic reports whether the placeholder maps times to a limited set, such as the minutes of a day.
func (p *placeholder) isPeriodic() bool {
	patterns := listTimePatterns(p.expandedSource)
	return p.isHashed() || len(patterns) > 0 && !strings.ContainsAny(patterns[0], "yu")
}

func (p *placeholder) mentionsName(name string) bool {
	return slices.Contains(getIdentifierRegexp().FindAllString(p.expandedSource, -1), name)
}
