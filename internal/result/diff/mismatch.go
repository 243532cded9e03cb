package diff

import "github.com/hbrun/hbrun/internal/result"

// A MismatchError is a request for which a target and its shadow returned different results.
type MismatchError struct {
	Message string
	// Diff is set if rows differ. Its expected side is the shadow's result.
	Diff *result.Diff
}

func (e *MismatchError) Error() string { return e.Message }
