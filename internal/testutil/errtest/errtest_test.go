package errtest

import (
	"errors"
	"testing"
)

type failureRecorder struct {
	testing.TB
	hasFailed bool
}

func (r *failureRecorder) Errorf(string, ...any) { r.hasFailed = true }

func TestAssertErrorContainsFailsWithoutMatchingError(t *testing.T) {
	for _, test := range []struct {
		err       error
		substring string
		hasFailed bool
	}{
		{errors.New("connection reset"), "reset", false},
		{errors.New("connection reset"), "timeout", true},
		{nil, "", true},
	} {
		recorder := failureRecorder{TB: t}
		AssertErrorContains(&recorder, test.err, test.substring)
		if recorder.hasFailed != test.hasFailed {
			t.Errorf("error %v, substring %q: failed %t, expected %t", test.err, test.substring, recorder.hasFailed, test.hasFailed)
		}
	}
}
