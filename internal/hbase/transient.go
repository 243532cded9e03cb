package hbase

import "strings"

// IsTransientClass reports whether the Java exception class describes a state of the cluster instead
// of an invalid request. HBase's client retries every IOException except a DoNotRetryIOException, and
// does not retry a class that it cannot load. This function replaces that type check where a response
// has only the class name.
func IsTransientClass(class string) bool {
	if !strings.HasPrefix(class, "org.apache.hadoop.hbase.") {
		for _, prefix := range [...]string{"java.io.", "java.net.", "java.nio.channels.", "org.apache.hadoop.", "org.apache.zookeeper."} {
			if strings.HasPrefix(class, prefix) {
				return true
			}
		}
		return false
	}
	switch GetSimpleClassName(class) {
	case "CallCancelledException", "CallDroppedException", "CallQueueTooBigException", "CallTimeoutException",
		"CallerDisconnectedException", "ConnectionClosedException", "ConnectionClosingException", "DamagedWALException",
		"DroppedSnapshotException", "FailedLogCloseException", "FailedServerException", "FailedSyncBeforeLogCloseException",
		"HBaseIOException", "HBaseServerException", "LockTimeoutException", "MasterNotRunningException",
		"MasterRegistryFetchException", "MultiActionResultTooLarge", "NotServingRegionException", "PleaseHoldException",
		"RegionException", "RegionMovedException", "RegionOfflineException", "RegionOpeningException",
		"RegionServerAbortedException", "RegionServerStoppedException", "RegionTooBusyException",
		"RetriesExhaustedException", "RetryImmediatelyException", "RpcThrottlingException", "ServerCrashException",
		"ServerNotRunningYetException", "ServiceNotRunningException", "TimeoutIOException", "UnexpectedStateException",
		"VisibilityControllerNotReadyException", "WALClosedException", "WALSyncTimeoutIOException",
		"WrongRegionException", "YouAreDeadException", "ZooKeeperConnectionException":
		return true
	// These extend DoNotRetryIOException, but do not depend on the request.
	case "CorruptHFileException", "MasterStoppedException", "NoServerForRegionException",
		"NotAllMetaRegionsOnlineException", "OperationTimeoutExceededException", "ServerTooBusyException":
		return true
	}
	return false
}
