package panics

import (
	"testing"

	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

func getSecondItem(items []int) (item int, err error) {
	defer RecoverError(&err)
	return items[1], nil
}

func TestRecoverErrorReportsPanicAndOrigin(t *testing.T) {
	_, err := getSecondItem(nil)
	errtest.AssertErrorContains(t, err, "index out of range")
	errtest.AssertErrorContains(t, err, "(in panics.getSecondItem:")
	if item, err := getSecondItem([]int{1, 2}); item != 2 || err != nil {
		t.Errorf("without a panic: actual %d, %v; expected 2, nil", item, err)
	}
}
