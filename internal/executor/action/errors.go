package action

import (
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
)

// An Error is an action that failed although the scenario is valid and the target is healthy: a load
// with a collision, a program with a non-zero exit status, or a rejected request with a hint.
type Error struct {
	Message string
	// Detail is additional text in which an expected error is searched for.
	Detail string
	Hint   string
	Values []result.Named
	// Reported is true if the step log already has the problem, and the error only stops the scenario.
	Reported bool
}

func (e *Error) Error() string { return e.Message }

// FormatRequestError formats an exception from HBase for a report.
func FormatRequestError(err *hbase.RequestError) string {
	return "HBase rejected the request: " + hbase.GetSimpleClassName(err.Class) + ": " + err.Message
}
