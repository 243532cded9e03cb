// Package diff compares the rows that a read returns, as they arrive, with the expected rows.
//
// An expected cell at hbase.LatestTimestamp matches the newest version, whatever its timestamp.
package diff

import (
	"bytes"
	"cmp"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// Match specifies how a result may differ from the expected rows.
type Match int

// The match modes.
const (
	Exact     Match = iota
	Unordered       // rows may be in any order
	Contains        // there may be extra rows and cells
	// ContainsUpToLimit is Contains, but if the read stopped at its limit, the expected rows after the
	// last returned row are not required.
	ContainsUpToLimit
)

// AllowsExtra reports whether the result may have rows and cells that are not expected.
func (m Match) AllowsExtra() bool { return m == Contains || m == ContainsUpToLimit }

// Options describe one comparison.
type Options struct {
	Match Match
	// Unit names what is compared. The default is "row".
	Unit string
	// MaxExpected, if above zero, truncates the expected rows.
	MaxExpected int
	// ReadLimit is the read's limit, or zero. Only ContainsUpToLimit uses it.
	ReadLimit int
	// KeyOrder is the read's order. NewSortedComparer and ContainsUpToLimit need it.
	KeyOrder func(a, b []byte) int
}

// A Comparer receives the actual rows in the order in which they were returned.
type Comparer interface {
	// AddRow takes one row. An item of a list has a key and no cells.
	AddRow(key []byte, cells hbase.Block) error
	FinishComparison() (*result.Diff, Details, error)
}

// Details are the results of a comparison that are not part of a report.
type Details struct {
	// Keys has the unescaped key of each of the diff's Differences.
	Keys [][]byte
	// HasRowsBeyondLimit is true if ContainsUpToLimit did not require some expected rows. They are
	// not counted as expected.
	HasRowsBeyondLimit bool
}

const maxDifferencesPerKind = 5

// A collector counts differences, and stores the first of each kind.
type collector struct {
	Options
	diff          result.Diff
	details       Details
	lastActualKey []byte
}

func (c *collector) countActualRow(key []byte) {
	c.diff.Actual++
	if c.Match == ContainsUpToLimit {
		c.lastActualKey = append(c.lastActualKey[:0], key...)
	}
}

// A side is the expected or the actual row of a difference. The zero value is an absent row.
type side struct {
	position int64
	cells    hbase.Block
}

func (c *collector) addDifference(kind result.DifferenceKind, key []byte, expected, actual side) {
	c.diff.Counts[kind]++
	if c.diff.Counts[kind] > maxDifferencesPerKind {
		return
	}
	difference := result.Difference{Kind: kind, Key: escape.FormatBinary(key), ExpectedAt: expected.position, ActualAt: actual.position}
	difference.Cells, difference.MoreCells = findCellDifferences(expected.cells, actual.cells, c.Match.AllowsExtra())
	c.diff.Differences, c.details.Keys = append(c.diff.Differences, difference), append(c.details.Keys, bytes.Clone(key))
}

// compareRow compares the current actual row with the expected row that has its key.
func (c *collector) compareRow(key []byte, expected side, actual hbase.Block) {
	if !matchCells(expected.cells, actual, c.Match.AllowsExtra()) {
		c.addDifference(result.Changed, key, expected, side{c.diff.Actual, actual})
	}
}

func (c *collector) addUnexpectedRow(key []byte, actual hbase.Block) {
	if !c.Match.AllowsExtra() {
		c.addDifference(result.Extra, key, side{}, side{c.diff.Actual, actual})
	}
}

// skipIfBeyondLimit reports whether an expected row that was not returned is not required.
func (c *collector) skipIfBeyondLimit(key []byte) bool {
	if c.Match != ContainsUpToLimit || c.ReadLimit == 0 || c.diff.Actual < int64(c.ReadLimit) || c.KeyOrder(key, c.lastActualKey) < 0 {
		return false
	}
	c.diff.Expected--
	c.details.HasRowsBeyondLimit = true
	return true
}

func (c *collector) buildResult() (*result.Diff, Details, error) {
	c.diff.Unit = cmp.Or(c.Unit, "row")
	return &c.diff, c.details, nil
}
