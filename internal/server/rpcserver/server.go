// Package rpcserver serves HBase's RPC protocol: the connections, the registry, the system tables and
// the data methods of ClientService. It forwards the administrative methods to package adminserver.
package rpcserver

import (
	"context"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/server/adminserver"
	"github.com/hbrun/hbrun/internal/server/backend"
	"github.com/hbrun/hbrun/internal/support/panics"
)

const (
	clientService   = "ClientService"
	registryService = "ClientMetaService"
)

// The sizes and the scanner timeout are HBase's defaults.
const (
	maxRequestSize     = 256 << 20
	maxResponseSize    = 100 << 20
	maxOpenScanners    = 10_000
	idleScannerTimeout = 60 * time.Second
)

// limits bound the resources that clients can hold. Tests lower them.
type limits struct {
	maxFrameSize uint32
	// maxResultSize ends a scan page or a Multi response.
	maxResultSize int
	// ioTimeout limits the handshake, each pause within a request frame, and each write.
	ioTimeout       time.Duration
	scannerTimeout  time.Duration
	maxScannerCount int
}

// A Server is safe for concurrent use.
type Server struct {
	limits
	backend  *backend.Backend
	admin    *adminserver.Handler
	regions  regionCache
	scanners scannerRegistry
	nonces   nonceRegistry
}

// NewServer returns a server for the tables of b.
func NewServer(b *backend.Backend) *Server {
	return &Server{
		limits:  limits{maxFrameSize: maxRequestSize, maxResultSize: maxResponseSize, ioTimeout: time.Minute, scannerTimeout: idleScannerTimeout, maxScannerCount: maxOpenScanners},
		backend: b, admin: adminserver.NewHandler(b),
		// Scanner IDs start at the server's start time, so that they differ after a restart.
		scanners: scannerRegistry{lastID: uint64(b.StartCode) << 20, open: map[uint64]*scanner{}},
	}
}

// A client is what the handshake determines for all calls on a connection.
type client struct {
	localAddress net.Addr
	service      string
	codec        protocol.CellCodec
	// codecError fails each data call. A client would retry a rejected handshake, and hide the reason.
	codecError error
}

func newClient(localAddress net.Addr, header rpc.ConnectionHeader) *client {
	c := &client{localAddress: localAddress, service: header.Service}
	c.codec, c.codecError = protocol.NewCellCodec(header.CodecClass, header.CompressorClass)
	return c
}

// A call executes one request at a time. Its buffers are reused after the response has been written.
type call struct {
	*Server
	*client
	ctx       context.Context
	frame     []byte
	pageCells hbase.Block
	batch     writeBatch
	// observed is reported to the backend's observer when the call ends.
	observed []backend.Request
}

// executeRequest returns an error only after a panic.
func (c *call) executeRequest(request rpc.Request) (response rpc.Response, err error) {
	defer panics.RecoverError(&err)
	payload, callError := c.dispatchRequest(request.Method, request.Payload)
	c.reportObserved()
	if callError != nil {
		return c.newErrorResponse(request.CallID, callError), nil
	}
	return rpc.Response{CallID: request.CallID, Payload: payload}, nil
}

func (c *call) dispatchRequest(method string, request protocol.Payload) (protocol.Payload, error) {
	switch {
	case method == "ExecService", method == "ExecRegionServerService", method == "ExecMasterService":
		return protocol.Payload{}, c.rejectCoprocessorCall(request)
	case c.service == registryService:
		if response, isKnown := protocol.EncodeRegistryResponse(method, c.backend.ClusterID, c.backend.GetServerName(c.localAddress)); isKnown {
			return response, nil
		}
		return protocol.Payload{}, newUnsupportedError(fmt.Sprintf("the method %.100s of %s", method, c.service))
	case c.service == clientService:
		if handle := getDataHandler(method); handle != nil {
			return c.handleDataRequest(method, request, handle)
		}
	case c.service != "MasterService" && c.service != "AdminService":
		return protocol.Payload{}, newUnsupportedError(fmt.Sprintf("the RPC service %.100q", c.service))
	}
	return c.admin.HandleCall(c.ctx, c.localAddress, c.service, method, clonePayload(request))
}

type dataHandler func(*call, protocol.Payload) (protocol.Payload, error)

func getDataHandler(method string) dataHandler {
	switch method {
	case protocol.GetMethod:
		return (*call).handleGet
	case protocol.MutateMethod:
		return (*call).handleMutate
	case protocol.MultiMethod:
		return (*call).handleMulti
	case protocol.ScanMethod:
		return (*call).handleScan
	}
	return nil
}

func (c *call) handleDataRequest(method string, request protocol.Payload, handle dataHandler) (response protocol.Payload, err error) {
	if c.codecError != nil {
		return response, c.codecError
	}
	if request.Cells, err = c.codec.DecodeRequestCells(request.Cells, int(c.maxFrameSize)); err != nil {
		return response, err
	}
	if response, err = handle(c, request); err != nil {
		return protocol.Payload{}, convertRegionError(err)
	}
	return c.codec.EncodeResponse(method, response), nil
}

// clonePayload copies a payload out of the call's frame buffer.
func clonePayload(payload protocol.Payload) protocol.Payload {
	return protocol.Payload{Message: slices.Clone(payload.Message), Cells: slices.Clone(payload.Cells)}
}
