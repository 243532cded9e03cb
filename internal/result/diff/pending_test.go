package diff_test

import (
	"errors"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/diff"
)

func TestPendingComparerComparesBufferedRows(t *testing.T) {
	newRow := func(key, value string) hbase.Block {
		return hbase.Block(nil).AppendKeyValue([]byte(key), []byte("f"), nil, 1, hbase.TypePut, []byte(value))
	}
	release := make(chan struct{})
	pending := diff.PrepareComparer(func() (diff.Comparer, error) {
		<-release
		return diff.NewListComparer([]diff.Row{{Key: []byte("a"), Cells: newRow("a", "1")}, {Key: []byte("b"), Cells: newRow("b", "2"), Rank: 1}}, diff.Options{}), nil
	})
	earlyErr := pending.AddRow([]byte("a"), newRow("a", "wrong"))
	close(release)
	pending.Wait()
	err := errors.Join(earlyErr, pending.AddRow([]byte("b"), newRow("b", "2")), pending.AddRow([]byte("c"), newRow("c", "3")))
	differences, _, finishErr := pending.FinishComparison()
	if err := errors.Join(err, finishErr); err != nil {
		t.Fatal(err)
	}
	if expected := [result.DifferenceKinds]int64{result.Changed: 1, result.Extra: 1}; differences.Counts != expected || differences.Actual != 3 {
		t.Errorf("actual: %+v", differences)
	}
}

func TestPendingComparerReturnsExpectedSideError(t *testing.T) {
	failure := errors.New("no records")
	if _, _, err := diff.PrepareComparer(func() (diff.Comparer, error) { return nil, failure }).FinishComparison(); !errors.Is(err, failure) {
		t.Errorf("actual: %v", err)
	}
}
