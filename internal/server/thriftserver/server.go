// Package thriftserver implements HBase's Thrift 1 and Thrift 2 gateways directly over the engine.
//
// HBase's gateway converts each call to requests of its Java client. Here, handlerV1 and handlerV2 do
// that conversion, and a gateway has the role of the client: it validates and executes the requests,
// and reports errors as the client would.
package thriftserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	apache "github.com/apache/thrift/lib/go/thrift"

	"github.com/hbrun/hbrun/internal/protocol/thrift1"
	"github.com/hbrun/hbrun/internal/protocol/thrift2"
	"github.com/hbrun/hbrun/internal/server/adminserver"
	"github.com/hbrun/hbrun/internal/server/backend"
)

// A Server serves one Thrift version on any number of connections, which share its scanners.
type Server struct {
	backend  *backend.Backend
	master   *adminserver.Handler
	version  int
	scanners *scannerRegistry
}

// The default scanner timeouts of HBase's gateways.
const (
	scannerTimeoutV1 = 2 * time.Minute
	scannerTimeoutV2 = time.Minute
)

// NewThrift1Server returns a server of the service Hbase.
func NewThrift1Server(b *backend.Backend) *Server {
	return &Server{backend: b, master: adminserver.NewHandler(b), version: 1, scanners: newScannerRegistry(scannerTimeoutV1)}
}

// NewThrift2Server returns a server of the service THBaseService.
func NewThrift2Server(b *backend.Backend) *Server {
	return &Server{backend: b, master: adminserver.NewHandler(b), version: 2, scanners: newScannerRegistry(scannerTimeoutV2)}
}

// FlushScanners reports the open scanners to the backend's observer.
func (s *Server) FlushScanners() { s.scanners.flushScanners() }

// Close releases the open scanners.
func (s *Server) Close() { s.scanners.closeScanners() }

// ServeConnection executes calls until the client disconnects, sends a malformed message, or ctx is
// canceled. The caller closes conn.
func (s *Server) ServeConnection(ctx context.Context, conn net.Conn) {
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Unix(1, 0)) })()
	methods := listMethods(s.version, &gateway{backend: s.backend, master: s.master, scanners: s.scanners, localAddress: conn.LocalAddr()})
	c, err := detectCodec(conn)
	for err == nil {
		err = s.serveCall(ctx, c, methods)
	}
	// A call's context has no deadline, so a network error means that either side closed the connection.
	if _, isNetworkError := errors.AsType[net.Error](err); !isNetworkError && !errors.Is(err, io.EOF) && ctx.Err() == nil {
		s.backend.LogOnce(fmt.Sprintf("closed a Thrift %d connection: %v", s.version, err))
	}
}

func listMethods(version int, g *gateway) map[string]apache.TProcessorFunction {
	if version == 1 {
		return thrift1.NewGatewayProcessor(handlerV1{g}).ProcessorMap()
	}
	return thrift2.NewGatewayProcessor(handlerV2{g}).ProcessorMap()
}

// serveCall returns an error if the connection must be closed.
func (s *Server) serveCall(ctx context.Context, c *codec, methods map[string]apache.TProcessorFunction) error {
	// The library retries a timed-out read in a busy loop while its context has a deadline.
	ctx = contextWithoutDeadline{ctx}
	name, sequenceID, err := c.readCallHeader(ctx)
	if err != nil {
		return err
	}
	method, isKnown := methods[name]
	if !isKnown {
		if err := c.Skip(ctx, apache.STRUCT); err != nil {
			return err
		}
		message := s.describeUnknownMethod(name)
		s.backend.LogOnce(message)
		return c.sendException(ctx, name, sequenceID, apache.UNKNOWN_METHOD, message)
	}
	if isDecoded, cause := method.Process(ctx, sequenceID, c, c); !isDecoded {
		err := fmt.Errorf("invalid arguments of %s: %w", name, cause)
		if s.isMethodOfOtherVersion(name) {
			err = fmt.Errorf("%w; this port serves Thrift %d, and a Thrift %d client requires the other Thrift port", err, s.version, s.getOtherVersion())
		}
		_ = c.sendException(ctx, name, sequenceID, apache.PROTOCOL_ERROR, err.Error()) // err is the reason to close
		return err
	}
	return c.transport.sendResponse()
}

type contextWithoutDeadline struct{ context.Context }

func (contextWithoutDeadline) Deadline() (time.Time, bool) { return time.Time{}, false }

func (s *Server) getOtherVersion() int { return 3 - s.version }

func (s *Server) isMethodOfOtherVersion(name string) bool {
	return listMethods(s.getOtherVersion(), nil)[name] != nil
}

func (s *Server) describeUnknownMethod(name string) string {
	if s.isMethodOfOtherVersion(name) {
		return fmt.Sprintf("Invalid method name: '%s' is a method of Thrift %d, but this port serves Thrift %d; use the other Thrift port", name, s.getOtherVersion(), s.version)
	}
	return fmt.Sprintf("Invalid method name: hbrun serve does not support the Thrift %d method %.100q", s.version, name)
}
