package thrift

import (
	"errors"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
)

// Older gateways omit canRetry, which then decodes as false.
func TestParseExceptionClassifiesWithoutCanRetry(t *testing.T) {
	for message, isRejection := range map[string]bool{
		"java.io.IOException: Timed out waiting for lock for row: r":                       false,
		"Failed 2 actions: java.io.IOException: Filesystem closed":                         false,
		"org.apache.hadoop.hbase.quotas.RpcThrottlingException: wait 10ms":                 false,
		"org.apache.hadoop.hbase.CallQueueTooBigException: Call queue is full":             false,
		"org.apache.hadoop.hdfs.BlockMissingException: Could not obtain block":             false,
		hbase.NotServingRegion + ": r is not online":                                       false,
		hbase.DoNotRetry + ": Field is not a long":                                         true,
		hbase.IllegalArgument + ": Row length is 0":                                        true,
		"Failed 1 action: " + hbase.NoSuchFamily + ": Column family x does not exist":      true,
		"org.apache.hadoop.hbase.security.AccessDeniedException: Insufficient permissions": true,
	} {
		err := parseException("gateway:9090", message, false)
		if _, actual := errors.AsType[*hbase.RequestError](err); actual != isRejection {
			t.Errorf("%q: the error is a RequestError: %t, expected %t", message, actual, isRejection)
		}
	}
}
