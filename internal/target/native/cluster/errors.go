package cluster

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
)

// A TransientError describes a cluster state that is expected to resolve without intervention.
type TransientError string

func (e TransientError) Error() string { return string(e) }

// IsTransient reports that a later request may succeed.
func (TransientError) IsTransient() bool { return true }

// An errorClass is what an exception implies about the request that caused it.
type errorClass int

const (
	invalidRequest errorClass = iota // a retry would fail too
	unavailable                      // a retry would fail too, but the request is valid
	overloaded                       // not executed; the region's location and its scanners remain valid
	scannerLost                      // not executed; the region's location remains valid
	notServing                       // not executed; the region or role may be on another server
	interrupted                      // a write may still take effect, and the server retains its nonce
	serverFailure                    // a write may have taken effect without a record of its nonce
)

var (
	// A server wraps an unchecked exception in a plain IOException. These result from a request's values.
	invalidValuePattern = regexp.MustCompile(`^java\.[\w.]*(IllegalArgument|NumberFormat|PatternSyntax|IndexOutOfBounds|` +
		`NegativeArraySize|BufferUnderflow|Arithmetic|UnsupportedOperation|StackOverflow)(Exception|Error)\b`)
	rowThresholdPattern = regexp.MustCompile(`^Rejecting large batch operation.*Size Threshold: (\d+)$`)
	// The message of an RpcThrottlingException ends like "- wait 1min, 2sec, 30ms".
	waitComponentPattern = regexp.MustCompile(`([\d.]+)(hr|min|sec|ms)`)
	waitUnits            = map[string]time.Duration{"hr": time.Hour, "min": time.Minute, "sec": time.Second, "ms": time.Millisecond}
)

func classifyException(exception *protocol.Exception) errorClass {
	switch hbase.GetSimpleClassName(exception.Class) {
	case "RegionTooBusyException", "CallQueueTooBigException", "CallDroppedException", "RpcThrottlingException",
		"ServerTooBusyException", "MultiActionResultTooLarge", "RetryImmediatelyException", "RegionOpeningException":
		return overloaded
	case "UnknownScannerException", "OutOfOrderScannerNextException", "ScannerResetException", "LeaseException":
		return scannerLost
	case "NotServingRegionException", "RegionMovedException", "WrongRegionException", "RegionOfflineException",
		"PleaseHoldException", "ServerNotRunningYetException", "MasterNotRunningException", "MasterStoppedException",
		"RegionServerStoppedException", "RegionServerAbortedException":
		return notServing
	case "DamagedWALException", "WALSyncTimeoutIOException", "WALClosedException", "TimeoutIOException",
		"InterruptedIOException", "DroppedSnapshotException", "CallerDisconnectedException":
		return interrupted
	case "TableNotFoundException", "TableNotEnabledException", "NamespaceNotFoundException", "CorruptHFileException":
		return unavailable
	case "IllegalArgumentIOException", "WrongRowIOException":
		return invalidRequest
	case "IOException":
		switch {
		case strings.HasPrefix(exception.Message, "Timed out waiting for lock for row"):
			return overloaded
		case rowThresholdPattern.MatchString(exception.Message):
			return unavailable
		case invalidValuePattern.MatchString(exception.Cause):
			return invalidRequest
		}
	}
	if exception.CanRetry || hbase.IsTransientClass(exception.Class) {
		return serverFailure
	}
	return invalidRequest
}

func hasErrorClass(err error, classes ...errorClass) bool {
	exception, ok := errors.AsType[*protocol.Exception](err)
	return ok && slices.Contains(classes, classifyException(exception))
}

// IsOverloaded reports whether a server has rejected a request for now, without executing it. The same
// request can be sent to the same server again.
func IsOverloaded(err error) bool { return hasErrorClass(err, overloaded) }

// IsIndeterminate reports whether a write that failed with err may have taken effect.
func IsIndeterminate(err error) bool {
	if connectionError, ok := errors.AsType[*rpc.ConnectionError](err); ok {
		return connectionError.RequestSent
	}
	return hasErrorClass(err, interrupted, serverFailure)
}

// IsServerFailure reports whether err is an unspecific exception. A server discards the nonce of a write
// that fails this way, even if it has applied the write.
func IsServerFailure(err error) bool { return hasErrorClass(err, serverFailure) }

// IsUnresponsive reports whether err is from a server that has timed out or whose name does not resolve.
func IsUnresponsive(err error) bool {
	connectionError, ok := errors.AsType[*rpc.ConnectionError](err)
	return ok && connectionError.CanFailOver
}

// IsZooKeeperError reports whether err is a failure to locate the cluster through ZooKeeper.
func IsZooKeeperError(err error) bool {
	connectionError, ok := errors.AsType[*rpc.ConnectionError](err)
	return ok && connectionError.Peer == zooKeeperPeer
}

// IsRetryable reports whether RunWithRetries may retry after err.
func IsRetryable(err error) bool {
	switch err := err.(type) { //nolint:errorlint // a wrapped error is permanent; see MakePermanent
	case TransientError:
		return true
	case *rpc.ConnectionError:
		return !err.Permanent || err.CanFailOver
	case *protocol.Exception:
		class := classifyException(err)
		return class != invalidRequest && class != unavailable
	}
	return false
}

// invalidatesLocation reports whether the region or role that failed with err may be on another server.
func invalidatesLocation(err error) bool {
	return IsRetryable(err) && !hasErrorClass(err, overloaded, scannerLost)
}

// GetThrottleDelay returns how long a quota requires the client to wait, if err is from a quota.
func GetThrottleDelay(err error) (delay time.Duration, isThrottled bool) {
	exception, ok := errors.AsType[*protocol.Exception](err)
	if !ok || hbase.GetSimpleClassName(exception.Class) != "RpcThrottlingException" {
		return 0, false
	}
	const maxCount = 500_000 // prevents an overflow
	_, interval, _ := strings.Cut(exception.Message, " - wait ")
	for _, match := range waitComponentPattern.FindAllStringSubmatch(interval, len(waitUnits)) {
		count, _ := strconv.ParseFloat(match[1], 64)
		delay += time.Duration(min(count, maxCount) * float64(waitUnits[match[2]]))
	}
	return delay, true
}

// GetRowThreshold returns the server's max number of actions in a batch, if err rejects a larger one, or 0.
func GetRowThreshold(err error) (threshold int) {
	if exception, ok := errors.AsType[*protocol.Exception](err); ok {
		if match := rowThresholdPattern.FindStringSubmatch(exception.Message); match != nil {
			threshold, _ = strconv.Atoi(match[1])
		}
	}
	return threshold
}

// MakePermanent wraps err so that RunWithRetries does not retry after it.
func MakePermanent(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w", err)
}

// IsException reports whether err originates from an exception with one of the simple class names.
func IsException(err error, simpleNames ...string) bool {
	if requestError, ok := errors.AsType[*hbase.RequestError](err); ok {
		return slices.Contains(simpleNames, hbase.GetSimpleClassName(requestError.Class))
	}
	exception, ok := errors.AsType[*protocol.Exception](err)
	return ok && slices.Contains(simpleNames, hbase.GetSimpleClassName(exception.Class))
}

// IsAccessDenied reports whether HBase's access control has rejected a request.
func IsAccessDenied(err error) bool { return IsException(err, "AccessDeniedException") }

func ignoreException(err error, simpleNames ...string) error {
	if IsException(err, simpleNames...) {
		return nil
	}
	return err
}
