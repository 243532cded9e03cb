package engine

import "time"

// A RequestTime is the server time of a request. The engine has no clock of its own.
type RequestTime struct {
	// Now returns the time. It is a function because a mutation must read the time under the table's
	// lock: otherwise a later mutation of a row could get a lower timestamp than an earlier one.
	Now func() time.Time
	// Tolerance is the uncertainty of Now. A read that encounters a cell that expires within
	// Tolerance of Now returns a warning.
	Tolerance time.Duration
	// PreservesOrder makes server-assigned timestamps follow the order of the requests to a row, so
	// that a delete never masks a later write. See writeOrder.
	PreservesOrder bool
}

// NewFixedTime returns a RequestTime whose Now always returns now.
func NewFixedTime(now time.Time, tolerance time.Duration) RequestTime {
	return RequestTime{Now: func() time.Time { return now }, Tolerance: tolerance}
}

// A resolvedTime is one reading of a RequestTime, in milliseconds.
type resolvedTime struct{ now, tolerance int64 }

func (t RequestTime) resolveTime() resolvedTime {
	return resolvedTime{t.Now().UnixMilli(), t.Tolerance.Milliseconds()}
}
