package rpcserver

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
)

// The exception classes that only this package sends.
const (
	unknownScanner  = "org.apache.hadoop.hbase.UnknownScannerException"
	outOfOrderScan  = "org.apache.hadoop.hbase.exceptions.OutOfOrderScannerNextException"
	unknownProtocol = "org.apache.hadoop.hbase.exceptions.UnknownProtocolException"
	requestTooBig   = "org.apache.hadoop.hbase.exceptions.RequestTooBigException"
	resultTooLarge  = "org.apache.hadoop.hbase.MultiActionResultTooLarge"
)

func newUnsupportedError(feature string) *hbase.UnsupportedError {
	return &hbase.UnsupportedError{Feature: feature}
}

func hasClass(err error, class string) bool {
	requestError, isRequestError := errors.AsType[*hbase.RequestError](err)
	return isRequestError && requestError.Class == class
}

// convertRegionError replaces the error for a table that was deleted during a call. A region server
// knows only regions, and the client must read hbase:meta in case the table was created again.
func convertRegionError(err error) error {
	if hasClass(err, hbase.TableNotFound) {
		return hbase.NewRequestError(hbase.NotServingRegion, "the region is not online: %v", err)
	}
	return err
}

// reportUnsupported logs and returns the message for err.
func (s *Server) reportUnsupported(err *hbase.UnsupportedError) string {
	message := "hbrun serve does not support " + err.Feature
	if err.Hint != "" && !strings.Contains(err.Hint, "--target") {
		message += "; " + err.Hint
	}
	message += "; `hbrun hbase start` runs a real HBase"
	s.backend.LogOnce(message)
	return message
}

// newException converts err to an exception that a Java client can rebuild, which must be an IOException.
func (s *Server) newException(err error) *protocol.Exception {
	if unsupported, isUnsupported := errors.AsType[*hbase.UnsupportedError](err); isUnsupported {
		return &protocol.Exception{Class: hbase.DoNotRetry, Message: s.reportUnsupported(unsupported)}
	}
	if requestError, isRequestError := errors.AsType[*hbase.RequestError](err); isRequestError && !strings.HasPrefix(requestError.Class, "java.lang.") {
		return &protocol.Exception{Class: requestError.Class, Message: requestError.Message}
	}
	return &protocol.Exception{Class: hbase.DoNotRetry, Message: err.Error()}
}

func (s *Server) newErrorResponse(callID uint32, err error) rpc.Response {
	exception := s.newException(err)
	return rpc.Response{CallID: callID, Exception: exception, DoNotRetry: exception.Class != hbase.NotServingRegion}
}

// rejectCoprocessorCall returns HBase's error for an endpoint that is not loaded.
func (s *Server) rejectCoprocessorCall(request protocol.Payload) error {
	service, err := protocol.DecodeCoprocessorService(request)
	if err != nil {
		return err
	}
	message := s.reportUnsupported(newUnsupportedError(fmt.Sprintf("the coprocessor service %.200s", service)))
	return hbase.NewRequestError(unknownProtocol, "No registered coprocessor service found for %.200s: %s", service, message)
}
