package hbase

import (
	"fmt"
	"regexp"
	"strings"
)

// Java exception class names that more than one package uses.
const (
	IllegalArgument = "java.lang.IllegalArgumentException"
	DoNotRetry      = "org.apache.hadoop.hbase.DoNotRetryIOException"
	NoSuchFamily    = "org.apache.hadoop.hbase.regionserver.NoSuchColumnFamilyException"

	NotServingRegion  = "org.apache.hadoop.hbase.NotServingRegionException"
	TableNotFound     = "org.apache.hadoop.hbase.TableNotFoundException"
	TableExists       = "org.apache.hadoop.hbase.TableExistsException"
	TableNotDisabled  = "org.apache.hadoop.hbase.TableNotDisabledException"
	TableNotEnabled   = "org.apache.hadoop.hbase.TableNotEnabledException"
	NamespaceNotFound = "org.apache.hadoop.hbase.NamespaceNotFoundException"
	NamespaceExists   = "org.apache.hadoop.hbase.NamespaceExistException"

	WrongRegion            = "org.apache.hadoop.hbase.regionserver.WrongRegionException"
	FailedSanityCheck      = "org.apache.hadoop.hbase.exceptions.FailedSanityCheckException"
	InvalidFamilyOperation = "org.apache.hadoop.hbase.InvalidFamilyOperationException"
	SnapshotExists         = "org.apache.hadoop.hbase.snapshot.SnapshotExistsException"
	SnapshotNotFound       = "org.apache.hadoop.hbase.snapshot.SnapshotDoesNotExistException"
)

// A RequestError is an exception with which HBase rejects a request.
type RequestError struct {
	Class   string // fully qualified exception class name
	Message string // without the stack trace
}

// NewRequestError returns a *RequestError with a formatted message.
func NewRequestError(class, format string, arguments ...any) error {
	return &RequestError{Class: class, Message: fmt.Sprintf(format, arguments...)}
}

func (e *RequestError) Error() string { return e.Class + ": " + e.Message }

// An UnsupportedError reports a feature that HBase supports but the target does not.
type UnsupportedError struct {
	Target  string // for example, "the embedded engine"
	Feature string // for example, "flush"
	Hint    string // optional workaround
}

func (e *UnsupportedError) Error() string {
	message := e.Target + " does not support " + e.Feature
	if e.Hint != "" {
		message += "; " + e.Hint
	}
	return message
}

// unsupportedPattern matches an UnsupportedError that hbrun serve has sent as an exception.
var unsupportedPattern = regexp.MustCompile(`^(hbrun serve|the embedded engine) does not support (.+?)(?:; (.*))?$`)

// ConvertRejection returns the error for an exception with which a server has rejected a request. It is
// a *RequestError, unless the server is hbrun serve and the request is unsupported instead of invalid.
func ConvertRejection(class, message string) error {
	if match := unsupportedPattern.FindStringSubmatch(message); match != nil && class == DoNotRetry {
		return &UnsupportedError{Target: match[1], Feature: match[2], Hint: match[3]}
	}
	return &RequestError{Class: class, Message: message}
}

// GetSimpleClassName removes the package and any enclosing class from a Java class name.
func GetSimpleClassName(class string) string {
	return class[strings.LastIndexAny(class, ".$")+1:]
}
