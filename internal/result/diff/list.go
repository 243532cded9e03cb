package diff

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
)

// A Row is an expected row, or an expected item of a list.
type Row struct {
	Key   []byte
	Cells hbase.Block // in HBase's order
	// Rank never decreases from one row to the next. Rows of equal rank may be in any order.
	Rank int64
}

// NewListComparer compares with expected rows in an arbitrary order, in which a key may repeat.
func NewListComparer(rows []Row, options Options) Comparer {
	l := &listComparer{collector: collector{Options: options}, rows: rows, firstTie: len(rows)}
	if limit := options.MaxExpected; limit > 0 && limit < len(rows) {
		// Any of the rows that tie with the last one within the limit may fill the remaining positions.
		rank := rows[limit-1].Rank
		l.firstTie = sort.Search(len(rows), func(i int) bool { return rows[i].Rank >= rank })
		l.rows = rows[:sort.Search(len(rows), func(i int) bool { return rows[i].Rank > rank })]
		l.openTieCount = limit - l.firstTie
	}
	l.diff.Expected = int64(l.firstTie + l.openTieCount)
	l.actualPositions = make([]int64, len(l.rows))
	return l
}

type listComparer struct {
	collector
	rows []Row
	// firstTie is the index of the first row that ties at the limit. openTieCount of those are still required.
	firstTie, openTieCount int
	// actualPositions has the position of each row in the result, from 1, or 0 if it has not been returned.
	actualPositions []int64
	// matchedIndexes are the indexes of the returned rows, in the order of the result.
	matchedIndexes []int
	nextIndex      int
	// indexesByKey is built when a row is first returned out of order.
	indexesByKey map[string][]int
}

// findUnmatchedRow returns the index of an expected row with key that has not been returned, or -1.
func (l *listComparer) findUnmatchedRow(key []byte) int {
	if i := l.nextIndex; i < len(l.rows) && l.actualPositions[i] == 0 && bytes.Equal(l.rows[i].Key, key) {
		l.nextIndex++
		return i
	}
	if l.indexesByKey == nil {
		l.indexesByKey = make(map[string][]int, len(l.rows))
		for i, row := range l.rows {
			l.indexesByKey[string(row.Key)] = append(l.indexesByKey[string(row.Key)], i)
		}
	}
	indexes := l.indexesByKey[string(key)]
	for len(indexes) > 0 && l.actualPositions[indexes[0]] != 0 {
		indexes = indexes[1:]
		l.indexesByKey[string(key)] = indexes
	}
	if len(indexes) == 0 {
		return -1
	}
	return indexes[0]
}

func (l *listComparer) AddRow(key []byte, cells hbase.Block) error {
	l.countActualRow(key)
	i := l.findUnmatchedRow(key)
	if i < 0 || i >= l.firstTie && l.openTieCount == 0 {
		l.addUnexpectedRow(key, cells)
		return nil
	}
	if i >= l.firstTie {
		l.openTieCount--
	}
	l.actualPositions[i], l.matchedIndexes = l.diff.Actual, append(l.matchedIndexes, i)
	l.compareRow(key, side{int64(i + 1), l.rows[i].Cells}, cells)
	return nil
}

func (l *listComparer) FinishComparison() (*result.Diff, Details, error) {
	// A row that is expected before a returned row is required, whatever the limit.
	maxMatchedRank := int64(math.MinInt64)
	for _, i := range l.matchedIndexes {
		maxMatchedRank = max(maxMatchedRank, l.rows[i].Rank)
	}
	for i, row := range l.rows {
		if l.actualPositions[i] != 0 || i >= l.firstTie && l.openTieCount == 0 || row.Rank >= maxMatchedRank && l.skipIfBeyondLimit(row.Key) {
			continue
		}
		if i >= l.firstTie {
			l.openTieCount--
		}
		l.addDifference(result.Missing, row.Key, side{int64(i + 1), row.Cells}, side{})
	}
	if l.Match != Unordered {
		for _, i := range l.findMisplacedRows() {
			l.addDifference(result.Misplaced, l.rows[i].Key, side{position: int64(i + 1)}, side{position: l.actualPositions[i]})
		}
	}
	return l.buildResult()
}

// findMisplacedRows returns the matched rows that are not in a longest subsequence of non-decreasing rank.
func (l *listComparer) findMisplacedRows() []int {
	matched := l.matchedIndexes
	if slices.IsSortedFunc(matched, func(a, b int) int { return cmp.Compare(l.rows[a].Rank, l.rows[b].Rank) }) {
		return nil
	}
	var tails []int // for each length, the index in matched that ends the best subsequence
	predecessors := make([]int, len(matched))
	for i, row := range matched {
		length := sort.Search(len(tails), func(j int) bool { return l.rows[matched[tails[j]]].Rank > l.rows[row].Rank })
		predecessors[i] = -1
		if length > 0 {
			predecessors[i] = tails[length-1]
		}
		if length == len(tails) {
			tails = append(tails, 0)
		}
		tails[length] = i
	}
	var misplaced []int
	for i, inOrder := len(matched)-1, tails[len(tails)-1]; i >= 0; i-- {
		if i == inOrder {
			inOrder = predecessors[i]
		} else {
			misplaced = append(misplaced, matched[i])
		}
	}
	slices.Reverse(misplaced)
	return misplaced
}

// NewItemComparer compares with a list of keys or values. Unlike rows, equal items are interchangeable.
func NewItemComparer(items [][]byte, options Options) Comparer {
	rows := make([]Row, len(items))
	for i, item := range items {
		rows[i] = Row{Key: item, Rank: int64(i)}
	}
	if options.Match.AllowsExtra() {
		return &subsequenceComparer{Comparer: NewListComparer(rows, options), remaining: items}
	}
	return NewListComparer(rows, options)
}

// A subsequenceComparer passes if its items are returned in order, with any choice among equal items.
type subsequenceComparer struct {
	Comparer
	remaining [][]byte
}

func (s *subsequenceComparer) AddRow(item []byte, _ hbase.Block) error {
	if len(s.remaining) > 0 && bytes.Equal(s.remaining[0], item) {
		s.remaining = s.remaining[1:]
	}
	return s.Comparer.AddRow(item, nil)
}

func (s *subsequenceComparer) FinishComparison() (*result.Diff, Details, error) {
	differences, details, err := s.Comparer.FinishComparison()
	if len(s.remaining) == 0 {
		return &result.Diff{Unit: differences.Unit, Expected: differences.Expected, Actual: differences.Actual}, Details{}, nil
	}
	return differences, details, err
}
