package protocol

import (
	"time"

	"github.com/hbrun/hbrun/internal/protocol/protofield"
)

const scanResponseTTL = 4

// AppendScannerTimeout adds ScanResponse.ttl to the first response of a scanner. Java's asynchronous
// client renews a suspended scanner at half of timeout, and continuously if the field is absent.
func AppendScannerTimeout(response Payload, timeout time.Duration) Payload {
	response.Message = protofield.Message(response.Message).AppendUint(scanResponseTTL, uint64(timeout.Milliseconds()))
	return response
}
