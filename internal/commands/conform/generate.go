package conform

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
)

const tableName = "t"

// Explicit timestamps are in the distant past or future, so that no result depends on the current
// date: the past ones have exceeded every TTL, the future ones have not, and server-assigned
// timestamps lie in between.
const (
	timestampCount     = 9
	maxPastTimestamp   = 1_000_000
	minFutureTimestamp = 4_000_000_000_000
)

// The pools are small, so that steps often use the same cells. No row key contains fuzzyLastByte+1.
var (
	rowPool       = []string{"a", "a1", "a1c", "a2", "aa", "ab", "abc", "b", "b\x00", "b1", "bb", "bbc", "c", "c1", "c\xFF", "\x00", "\x00a", "\xFF", "\xFF\xFF", "a\x7F", "a'", "1", "rowkey-0001", "rowkey-0002"}
	qualifierPool = []string{"", "a", "ab", "ac", "b", "b1", "c", "\x00", "\xFF", "Q"}
	valuePool     = []string{"", "x", "xy", "Xy", "xyz", "1", "13", "5", "it's", "a b", "x\n", "É", "é", "\x00", "\xFF\xFE", "\xE2\x82"}
	familyPool    = []string{"f", "g", "hh"}
)

type generator struct {
	*rand.Rand
	families, rows, qualifiers, values [][]byte
	// futurePercent of the explicit timestamps are in the future.
	futurePercent int
	// serverTimestampPercent of the mutations have no explicit timestamp.
	serverTimestampPercent int
	// deletePercent of the mutations are deletes, and filterPercent of the reads have a filter.
	deletePercent, filterPercent int
	isReversed                   bool // of the read that is being generated
}

func generateCase(seed int64, caseNumber int) testCase {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), uint64(caseNumber)))}
	g.families, g.rows = g.samplePool(familyPool, 1+g.IntN(3)), g.samplePool(rowPool, g.pickOne(2, 4, 8, 14))
	g.qualifiers, g.values = g.samplePool(qualifierPool, 1+g.IntN(6)), g.samplePool(valuePool, 2+g.IntN(6))
	if g.pickBool(15) {
		g.values = nil
	}
	for len(g.values) == 0 || g.pickBool(50) {
		g.values = append(g.values, g.pickCounter())
	}
	g.futurePercent, g.serverTimestampPercent = g.pickOne(0, 0, 50, 90), g.pickOne(0, 0, 20, 90)
	g.deletePercent, g.filterPercent = g.pickOne(0, 10, 35), g.pickOne(20, 70, 95)
	test := testCase{schema: g.generateSchema()}
	if g.pickBool(12) {
		g.useSmallBlocks(test.schema.Families)
	}
	for round := range 8 {
		mutationCount := g.pickOne(1, 3, 8, 20)
		if round == 0 {
			mutationCount += 10
		}
		for range mutationCount {
			test.steps = append(test.steps, g.generateMutationSteps()...)
		}
		for g.pickBool(45) {
			test.steps = append(test.steps, g.generateTableOperation())
		}
		for range 40 {
			test.steps = append(test.steps, g.generateRead())
		}
	}
	return test.removeTimingDependentSteps()
}

// useSmallBlocks makes store files span many blocks. It removes the empty qualifier, with which
// HBase misses family markers depending on where a block ends.
func (g *generator) useSmallBlocks(families []hbase.Family) {
	for i := range families {
		families[i].BlockSize = 1 << 10
	}
	g.values = append(g.values, bytes.Repeat([]byte("wide"), 100), bytes.Repeat([]byte("x"), 600))
	g.qualifiers = append(slices.DeleteFunc(g.qualifiers, func(qualifier []byte) bool { return len(qualifier) == 0 }), []byte("z"))
}

func (g *generator) pickOne[T any](choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) pickBool(truePercent int) bool { return g.IntN(100) < truePercent }

// samplePool returns count distinct members of pool in ascending order.
func (g *generator) samplePool(pool []string, count int) (members [][]byte) {
	for _, i := range g.Perm(len(pool))[:count] {
		members = append(members, []byte(pool[i]))
	}
	slices.SortFunc(members, bytes.Compare)
	return members
}

// pickBiased picks from preferred with a probability of 80%, and otherwise from pool.
func (g *generator) pickBiased(preferred [][]byte, pool []string) []byte {
	if g.pickBool(80) {
		return g.pickOne(preferred...)
	}
	return []byte(g.pickOne(pool...))
}

func (g *generator) pickRow() []byte       { return g.pickBiased(g.rows, rowPool) }
func (g *generator) pickQualifier() []byte { return g.pickBiased(g.qualifiers, qualifierPool) }
func (g *generator) pickValue() []byte     { return g.pickOne(g.values...) }

func (g *generator) pickCounter() []byte {
	return binary.BigEndian.AppendUint64(nil, uint64(g.pickOne[int64](-3, 0, 1, 2, 42, 1<<63-1)))
}

func (g *generator) pickFamily() []byte {
	if g.IntN(300) == 0 {
		return []byte("unknown")
	}
	return g.pickOne(g.families...)
}

func (g *generator) pickTimestamp() int64 {
	if g.pickBool(g.futurePercent) {
		return minFutureTimestamp + g.Int64N(timestampCount)
	}
	return g.Int64N(timestampCount)
}

func (g *generator) generateSchema() hbase.Schema {
	schema := hbase.Schema{Name: tableName, Splits: g.samplePool(rowPool, g.pickOne(0, 0, 1, 2, 4))}
	allowsManyFiles := g.pickBool(40)
	for _, name := range g.families {
		f := hbase.NewFamily(string(name))
		f.Versions = g.pickOne(1, 1, 2, 3, 5)
		if g.pickBool(20 + g.futurePercent/3) {
			f.TTLSeconds, f.MinVersions = 24*60*60, g.IntN(min(f.Versions, 2)+1)
		}
		f.KeepDeletedCells = g.pickOne("FALSE", "FALSE", "FALSE", "TRUE", "TTL")
		f.Compression, f.InMemory = g.pickOne("NONE", "NONE", "GZ"), g.pickBool(10)
		f.BloomFilter, f.BlockSize = g.pickOne("ROW", "ROW", "NONE", "ROWCOL"), g.pickOne(f.BlockSize, 16<<10)
		f.DataBlockEncoding = g.pickOne("NONE", "NONE", "NONE", "PREFIX", "DIFF", "FAST_DIFF", "ROW_INDEX_V1")
		f.Config = map[string]string{}
		if allowsManyFiles {
			f.Config[compactionThresholdKey] = "9"
		}
		if g.pickBool(10) {
			f.BloomFilter, f.Config[bloomPrefixLengthKey] = hbase.PrefixBloomFilter, g.pickOne("1", "2")
		}
		schema.Families = append(schema.Families, f)
	}
	return schema
}

// generateMutationSteps returns one mutation, followed by a sleep if it has shortTTL.
func (g *generator) generateMutationSteps() []step {
	s := step{action: actionPut, rows: [][]byte{g.pickOne(g.rows...)}, timestamp: hbase.LatestTimestamp}
	if !g.pickBool(g.serverTimestampPercent) {
		s.timestamp = g.pickTimestamp()
	}
	switch {
	case g.pickBool(g.deletePercent):
		s.action, s.Columns = actionDelete, g.generateColumns(g.pickOne(0, 1, 1, 1, 2))
		// The latest version is defined only for a column, not for a family.
		isVersionUndefined := s.timestamp == hbase.LatestTimestamp && slices.ContainsFunc(s.Columns, func(c hbase.Column) bool { return c.WholeFamily })
		s.deletesVersion = len(s.Columns) > 0 && !isVersionUndefined && g.pickBool(50)
	case g.pickBool(3 + g.serverTimestampPercent/4):
		return []step{g.generateIncrementOrAppend(s.rows)}
	default:
		s.cells = g.generateCells(g.pickOne(1, 1, 2, 4, 8), g.pickValue)
		if g.pickBool(8) {
			s.ttl = time.Hour
		}
	}
	if g.pickBool(12) {
		s.check = g.generateCheck()
	}
	if s.action == actionPut && s.timestamp == hbase.LatestTimestamp && g.pickBool(2) {
		s.ttl = shortTTL
		return []step{s, {action: actionSleep}}
	}
	return []step{s}
}

func (g *generator) generateIncrementOrAppend(rows [][]byte) step {
	s := step{action: actionAppend, rows: rows, timestamp: hbase.LatestTimestamp, cells: g.generateCells(1+g.IntN(3), g.pickValue)}
	if g.pickBool(60) {
		s.action, s.cells = actionIncrement, g.generateCells(1+g.IntN(2), g.pickCounter)
	}
	return s
}

// generateCells returns distinct columns, because they become the keys of a YAML mapping.
func (g *generator) generateCells(maxCount int, pickValue func() []byte) (cells []stepCell) {
	for range maxCount {
		c := stepCell{family: g.pickFamily(), qualifier: g.pickOne(g.qualifiers...), value: pickValue()}
		hasSameColumn := func(other stepCell) bool {
			return bytes.Equal(other.family, c.family) && bytes.Equal(other.qualifier, c.qualifier)
		}
		if !slices.ContainsFunc(cells, hasSameColumn) {
			cells = append(cells, c)
		}
	}
	return cells
}

// generateColumns returns columns that do not overlap, as hbase.Query requires.
func (g *generator) generateColumns(maxCount int) (columns []hbase.Column) {
	for range maxCount {
		c := hbase.Column{Family: g.pickFamily(), WholeFamily: g.pickBool(30)}
		if !c.WholeFamily {
			c.Qualifier = g.pickQualifier()
		}
		isOverlapping := func(other hbase.Column) bool {
			return bytes.Equal(other.Family, c.Family) && (other.WholeFamily || c.WholeFamily || bytes.Equal(other.Qualifier, c.Qualifier))
		}
		if !slices.ContainsFunc(columns, isOverlapping) {
			columns = append(columns, c)
		}
	}
	return columns
}

func (g *generator) generateCheck() *hbase.Check {
	if g.pickBool(35) {
		return &hbase.Check{Filter: g.generateFilter(1)}
	}
	return &hbase.Check{Family: g.pickFamily(), Qualifier: g.pickQualifier(), Value: g.pickOne(nil, g.pickValue(), g.pickValue())}
}

func (g *generator) generateTableOperation() step {
	s := step{action: g.pickOne(actionFlush, actionFlush, actionFlush, actionFlush, actionCompact, actionCompact, actionLoad, actionLoad, actionDescribe)}
	if g.pickBool(1) {
		s.action = actionTruncate
	}
	if s.action == actionLoad {
		s.isBulk = g.pickBool(50)
		for range 1 + g.IntN(12) {
			s.cells = append(s.cells, stepCell{g.pickRow(), g.pickOne(g.families...), g.pickOne(g.qualifiers...), g.pickValue(), g.pickTimestamp()})
		}
	}
	return s
}

func (g *generator) generateRead() step {
	s := step{action: actionScan}
	s.Query = hbase.Query{Versions: g.pickOne(1, 1, 2, 9), TimeRange: hbase.AllTime, Columns: g.generateColumns(g.pickOne(0, 0, 0, 1, 2, 4))}
	if g.pickBool(25) {
		a, b := g.pickTimestamp(), g.pickOne(g.pickTimestamp(), g.pickTimestamp(), maxPastTimestamp, hbase.AllTime.To)
		s.TimeRange = hbase.TimeRange{From: min(a, b), To: max(a, b)}
	}
	g.isReversed = g.pickBool(30)
	if g.pickBool(g.filterPercent) {
		s.Filter = g.generateFilter(g.pickOne(0, 0, 1, 1, 2, 3))
	}
	if g.pickBool(25) {
		s.action = actionGet
		for range g.pickOne(1, 1, 3) {
			s.rows = append(s.rows, g.pickRow())
		}
		return s
	}
	s.Reversed, s.Limit = g.isReversed, g.pickOne(0, 0, 0, 1, 2, 5)
	s.Start, s.Stop = g.pickOne(nil, g.pickRow()), g.pickOne(nil, g.pickRow())
	s.IncludeStart, s.IncludeStop = len(s.Start) == 0 || g.pickBool(70), len(s.Stop) > 0 && g.pickBool(40)
	if len(s.Start) > 0 && len(s.Stop) > 0 && bytes.Compare(s.Start, s.Stop) > 0 != s.Reversed && g.pickBool(95) {
		s.Start, s.Stop = s.Stop, s.Start
	}
	return s
}
