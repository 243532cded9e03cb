// Package panics converts a panic to an error, so that a run that encounters a bug in hbrun still
// drops its tables and reports a message.
package panics

import (
	"fmt"
	"runtime"
	"strings"
)

// RecoverError recovers a panic and stores it in *err. It must be called directly by defer.
func RecoverError(err *error) {
	if recovered := recover(); recovered != nil {
		*err = fmt.Errorf("internal error in hbrun, please report it: %v (in %s)", recovered, findPanicOrigin())
	}
}

// findPanicOrigin returns the function and line that panicked.
func findPanicOrigin() string {
	var callers [32]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	origin, isBelowPanic := "an unknown function", false
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		// If a panic was recovered and raised again, the origin is below the deepest gopanic frame.
		if frame.Function == "runtime.gopanic" {
			isBelowPanic = true
		} else if isBelowPanic && !strings.HasPrefix(frame.Function, "runtime.") {
			origin, isBelowPanic = fmt.Sprintf("%s:%d", frame.Function[strings.LastIndex(frame.Function, "/")+1:], frame.Line), false
		}
	}
	return origin
}
