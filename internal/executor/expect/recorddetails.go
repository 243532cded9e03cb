package expect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/diff"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// addSourceRecords generates the records again to find those of the rows that differ. That is cheaper
// than storing each record with its row, because usually no row differs.
func (r *expectedRecords) addSourceRecords(comparison *result.Diff, keys [][]byte) {
	const maxRecordsPerRow = 3
	differences := map[string][]*result.Difference{}
	for i, key := range keys {
		if comparison.Differences[i].Kind != result.Extra {
			differences[string(key)] = append(differences[string(key)], &comparison.Differences[i])
		}
	}
	if len(differences) == 0 {
		return
	}
	// The differences are valid without their records, so an error here is ignored.
	_ = r.streamRecords(func(cells generators.Cells) error {
		for i := range cells.Records.Count {
			row := cells.GetRecordCells(i)
			if len(row) == 0 {
				continue
			}
			for _, difference := range differences[string(row.GetRowKey())] {
				if len(difference.Records) < maxRecordsPerRow {
					difference.Records = append(difference.Records, cells.Records.FormatRecord(i))
				}
			}
		}
		return nil
	})
}

// formatHint names a limit of the read or the schema that explains the differences, if there is one.
func (r *expectedRecords) formatHint(comparison *result.Diff) string {
	if limit := int64(r.read.GetLimit()); limit > 0 && comparison.Actual == limit && comparison.Counts[result.Missing] > 0 {
		if r.match == diff.Contains {
			return fmt.Sprintf("the scan stopped at its limit of %d, and contains requires every expected row; contains_up_to_limit requires only those up to the last row returned", limit)
		}
		if comparison.Expected > limit {
			return fmt.Sprintf("the scan stopped at its limit of %d, and the dataset's own limit gives %d rows", limit, comparison.Expected)
		}
	}
	for _, family := range r.read.Table.GetFamilies() {
		if family.Versions < r.query.Versions && hasMissingVersion(comparison, family.Name) {
			return fmt.Sprintf("the read requests %d versions, and family %s keeps only %d; raise the family's versions", r.query.Versions, family.Name, family.Versions)
		}
	}
	return ""
}

func hasMissingVersion(comparison *result.Diff, family string) bool {
	return slices.ContainsFunc(comparison.Differences, func(difference result.Difference) bool {
		return difference.Kind == result.Changed && slices.ContainsFunc(difference.Cells, func(cell result.CellDifference) bool {
			return cell.Actual == nil && strings.HasPrefix(cell.Column, escape.FormatBinary(family)+":") && strings.Contains(cell.Column, "@")
		})
	})
}
