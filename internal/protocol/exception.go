package protocol

import (
	"fmt"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
)

const causePrefix = "Caused by: "

// An Exception is a Java exception that a server returned.
type Exception struct {
	Class   string // fully qualified
	Message string // the first line only
	Cause   string // the first line of the cause, or empty
	// CanRetry is true if a response header has the exception without do_not_retry. The exception of an
	// action or a procedure has no such field.
	CanRetry bool
}

// ParseException extracts the message and the cause from stackTrace.
func ParseException(class, stackTrace string) *Exception {
	line, rest, _ := strings.Cut(stackTrace, "\n")
	// An exception that was forwarded between servers repeats its class name.
	for class != "" && strings.HasPrefix(line, class) {
		line = strings.TrimLeft(line[len(class):], ": ")
	}
	_, cause, _ := strings.Cut(rest, causePrefix)
	cause, _, _ = strings.Cut(cause, "\n")
	return &Exception{Class: class, Message: strings.TrimSpace(line), Cause: cause}
}

// FormatStackTrace is the inverse of ParseException.
func (e *Exception) FormatStackTrace() string {
	stackTrace := e.Class + ": " + e.Message
	if e.Cause != "" {
		stackTrace += "\n" + causePrefix + e.Cause
	}
	return stackTrace
}

func (e *Exception) Error() string {
	message := hbase.GetSimpleClassName(e.Class) + ": " + e.Message
	if e.Cause != "" {
		return fmt.Sprintf("%s (%s)", message, e.Cause)
	}
	return message
}
