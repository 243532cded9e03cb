package thriftserver

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/thrift1"
	"github.com/hbrun/hbrun/internal/protocol/thrift2"
)

// Java exception classes that the gateway or its HBase client throws.
const (
	ioException          = "java.io.IOException"
	nullPointerException = "java.lang.NullPointerException"
	indexOutOfBounds     = "java.lang.ArrayIndexOutOfBoundsException"
	wrongRowException    = "org.apache.hadoop.hbase.client.WrongRowIOException"
	retriesExhausted     = "org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException"
)

// An exception is a Java exception as the gateway catches it. If a server threw it, message starts
// with the class.
type exception struct {
	class, message string
}

func (e *exception) Error() string { return e.class + ": " + e.message }

func newException(class, format string, arguments ...any) error {
	return &exception{class: class, message: fmt.Sprintf(format, arguments...)}
}

// isUnchecked reports whether the gateway does not catch the exception as an IOException.
func (e *exception) isUnchecked() bool { return strings.HasPrefix(e.class, "java.lang.") }

// canRetry reports whether the class is not a DoNotRetryIOException.
func (e *exception) canRetry() bool {
	return e.class == ioException || e.class == wrongRowException || e.class == retriesExhausted
}

func newUnsupportedError(feature string) error {
	return &hbase.UnsupportedError{Target: "hbrun serve", Feature: feature, Hint: "use a real HBase (hbrun hbase start)"}
}

func hasErrorClass(err error, class string) bool {
	rejection, ok := errors.AsType[*hbase.RequestError](err)
	return ok && rejection.Class == class
}

// convertToException also logs an unsupported feature, because a program may hide the exception.
func (g *gateway) convertToException(err error) *exception {
	if e, ok := errors.AsType[*exception](err); ok {
		return e
	}
	if rejection, ok := errors.AsType[*hbase.RequestError](err); ok {
		if e := (&exception{class: rejection.Class, message: rejection.Message}); e.isUnchecked() {
			return e
		}
		return &exception{class: rejection.Class, message: rejection.Error()}
	}
	g.backend.LogOnce(err.Error())
	return &exception{class: hbase.DoNotRetry, message: hbase.DoNotRetry + ": " + err.Error()}
}

// convertTableError replaces the engine's errors for a missing or disabled table with those that
// HBase's client throws after it has read hbase:meta.
func (g *gateway) convertTableError(name hbase.TableName, err error) error {
	switch {
	case hasErrorClass(err, hbase.TableNotFound):
		return newException(hbase.TableNotFound, "%s", name)
	case hasErrorClass(err, hbase.NotServingRegion):
		// In an enabled table, the region is unassigned.
		if table, openErr := g.backend.Engine.OpenTable(name); openErr != nil || !table.IsEnabled() {
			return newException(hbase.TableNotEnabled, "%s is disabled.", name)
		}
	}
	return err
}

// newBatchError returns the exception of a batch in which failureCount actions failed, the first with cause.
func (g *gateway) newBatchError(failureCount int, cause error) error {
	e := g.convertToException(cause)
	if e.isUnchecked() {
		return e
	}
	noun := "actions"
	if failureCount == 1 {
		noun = "action"
	}
	return newException(retriesExhausted, "Failed %d %s: %s", failureCount, noun, e.message)
}

// convertError returns an IOError, or for an unchecked exception an error that the generated processor
// sends as a TApplicationException.
func (h handlerV1) convertError(err error) error {
	if err == nil {
		return nil
	}
	e := h.convertToException(err)
	if e.isUnchecked() {
		return e
	}
	return &thrift1.IOError{Message: e.Error(), CanRetry: e.canRetry()}
}

// convertArgumentError is convertError for the methods that also catch IllegalArgumentException.
func (h handlerV1) convertArgumentError(err error) error {
	err = h.convertError(err)
	if e, ok := errors.AsType[*exception](err); ok && e.class == hbase.IllegalArgument {
		return &thrift1.IllegalArgumentError{Message: e.Error()}
	}
	return err
}

func (h handlerV1) convertResult[T any](result T, err error) (T, error) {
	return result, h.convertError(err)
}

// convertError differs from that of Thrift 1 in that the message has no class of its own.
func (h handlerV2) convertError(err error) error {
	if err == nil {
		return nil
	}
	e := h.convertToException(err)
	if e.isUnchecked() {
		return e
	}
	return &thrift2.IOError{Message: e.message, CanRetry: e.canRetry()}
}

func (h handlerV2) convertResult[T any](result T, err error) (T, error) {
	return result, h.convertError(err)
}
