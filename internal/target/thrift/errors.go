package thrift

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	apache "github.com/apache/thrift/lib/go/thrift"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/thrift1"
	"github.com/hbrun/hbrun/internal/protocol/thrift2"
)

const tableExistsClass = "org.apache.hadoop.hbase.TableExistsException"

var (
	errUnknownMethod = errors.New("does not implement the method")
	errUnresponsive  = transientError{errors.New("did not respond")}
)

// A transientError is due to the state of the gateway or the cluster, so a later call may succeed.
type transientError struct{ error }

func (transientError) IsTransient() bool { return true }

// newOpaqueError does not wrap cause, so that a scenario cannot match a *hbase.RequestError from
// hbrun's own setup or cleanup as an expected error.
func newOpaqueError(message string, cause error) error {
	return errors.New(message + ": " + cause.Error())
}

// An interruptedCallError is a call that may have been sent, and received no valid response.
type interruptedCallError struct {
	address, method string
	cause           error // why the call was canceled; nil if the connection was lost
}

func (e *interruptedCallError) Error() string {
	if e.cause != nil {
		return e.cause.Error()
	}
	return fmt.Sprintf("the connection to the Thrift gateway at %s was lost during %s", e.address, e.method)
}

func (e *interruptedCallError) Unwrap() error   { return e.cause }
func (*interruptedCallError) IsTransient() bool { return true }

func isConnectionLost(err error) bool {
	interrupted, ok := errors.AsType[*interruptedCallError](err)
	return ok && interrupted.cause == nil
}

func convertServerException(address, method string, exception apache.TApplicationException) error {
	if exception.TypeId() == apache.UNKNOWN_METHOD {
		return fmt.Errorf("the Thrift gateway at %s %w %s", address, errUnknownMethod, method)
	}
	return fmt.Errorf("the Thrift gateway at %s failed without reporting the cause (%s); see its log", address, exception.Error())
}

// convertDeclaredException returns the error for the exception in a generated result struct, or nil.
// The IDL files give each exception the same field name in every method.
func convertDeclaredException(address string, result apache.TStruct) error {
	if r, ok := result.(interface{ GetIoError() *thrift1.IOError }); ok && r.GetIoError() != nil {
		return parseException(address, r.GetIoError().Message, r.GetIoError().CanRetry)
	}
	if r, ok := result.(interface{ GetIoError() *thrift2.IOError }); ok && r.GetIoError() != nil {
		return parseException(address, r.GetIoError().Message, r.GetIoError().CanRetry)
	}
	if r, ok := result.(illegalArgumentResult[thrift1.IllegalArgumentError]); ok && r.GetIllegalArgument() != nil {
		return parseException(address, r.GetIllegalArgument().Message, false)
	}
	if r, ok := result.(illegalArgumentResult[thrift2.IllegalArgumentError]); ok && r.GetIllegalArgument() != nil {
		return parseException(address, r.GetIllegalArgument().Message, false)
	}
	if r, ok := result.(*thrift1.GatewayCreateTableResult); ok && r.AlreadyExists != nil {
		return &hbase.RequestError{Class: tableExistsClass, Message: r.AlreadyExists.Message}
	}
	return nil
}

type illegalArgumentResult[Exception any] interface{ GetIllegalArgument() *Exception }

var (
	batchFailurePattern   = regexp.MustCompile(`Failed \d+ actions?: (.*)`)
	exceptionClassPattern = regexp.MustCompile(`^((?:[\w$]+\.)+[\w$]*Exception)(?:: |$)`)
	// These classes indicate an unavailable server or table, not an invalid request.
	unavailableClassPattern = regexp.MustCompile(`RetriesExhausted|TableNotFound|TableNotEnabled|Timeout|Scanner|TooBusy|Connection`)
)

// parseException returns hbase.ConvertRejection if HBase rejected the request, and otherwise a plain
// error. In Thrift 1, message is a stack trace. In Thrift 2, it starts with the exception class only
// if an HBase server threw the exception.
func parseException(address, message string, canRetry bool) error {
	line, _, _ := strings.Cut(message, "\n")
	if match := batchFailurePattern.FindStringSubmatch(line); match != nil {
		line, canRetry = match[1], false
	}
	match := exceptionClassPattern.FindStringSubmatch(line)
	if match == nil {
		return fmt.Errorf("the Thrift gateway at %s reports: %s", address, line)
	}
	rejection := &hbase.RequestError{Class: match[1], Message: line}
	for strings.HasPrefix(rejection.Message, match[0]) {
		rejection.Message = rejection.Message[len(match[0]):]
	}
	// canRetry is absent before HBase 2.3.6, 2.4.5 and 2.5.0, and does not describe the action of a batch.
	if canRetry || hbase.IsTransientClass(rejection.Class) || unavailableClassPattern.MatchString(rejection.Class) {
		err := fmt.Errorf("the Thrift gateway at %s reports %s", address, rejection.Error())
		if strings.Contains(rejection.Class, "TableNot") {
			return err
		}
		return transientError{err}
	}
	return hbase.ConvertRejection(rejection.Class, rejection.Message)
}
