// Package adminserver serves HBase's MasterService, its AdminService and the bulk load methods of its
// ClientService. It performs no network I/O; package rpcserver owns the connections.
//
// Every procedure completes before the call that starts it returns, so an error is the exception of
// that call, and never the result of getProcedureResult.
package adminserver

import (
	"context"
	"fmt"
	"net"
	"sync"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
	"github.com/hbrun/hbrun/internal/server/backend"
)

// A Handler is safe for concurrent use.
type Handler struct {
	backend    *backend.Backend
	engine     *engine.Engine
	procedures procedureLog

	switchMutex sync.Mutex
	switches    map[clusterSwitch]bool

	// snapshotRequests has, by snapshot name, the properties that the engine does not store. It is
	// guarded by procedures.mutex.
	snapshotRequests map[string]*hbase2pb.SnapshotDescription
}

// NewHandler returns a handler whose switches have HBase's default values.
func NewHandler(b *backend.Backend) *Handler {
	return &Handler{backend: b, engine: b.Engine, switches: newSwitches(), snapshotRequests: map[string]*hbase2pb.SnapshotDescription{}}
}

// A call is the context of one request.
type call struct {
	*Handler
	ctx          context.Context
	localAddress net.Addr
}

// A method decodes and executes a request.
type method func(c *call, request []byte) (proto.Message, error)

// HandleCall executes a request of a client that reached the server at localAddress. An error is a
// *hbase.RequestError or a *hbase.UnsupportedError, wraps protocol.ErrMalformed, or is the cause of ctx.
func (h *Handler) HandleCall(ctx context.Context, localAddress net.Addr, service, methodName string, request protocol.Payload) (protocol.Payload, error) {
	execute := getMethods()[service][methodName]
	if execute == nil {
		return protocol.Payload{}, newUnsupportedError("the method %s.%s", service, methodName)
	}
	response, err := execute(&call{h, ctx, localAddress}, request.Message)
	if err != nil {
		return protocol.Payload{}, err
	}
	return protocol.MarshalPayload(response), nil
}

// A messagePointer is a generated message whose struct type is Message.
type messagePointer[Message any] interface {
	*Message
	proto.Message
}

func newMethod[Message any, Request messagePointer[Message], Response proto.Message](execute func(*call, Request) (Response, error)) method {
	return func(c *call, data []byte) (proto.Message, error) {
		request := Request(new(Message))
		if err := protocol.UnmarshalMessage(data, request); err != nil {
			return nil, err
		}
		return execute(c, request)
	}
}

// newVoidMethod returns a method whose response has no fields.
func newVoidMethod[Message any, Request messagePointer[Message]](execute func(*call, Request) error) method {
	return newMethod(func(c *call, request Request) (*pb.EmptyMsg, error) { return &pb.EmptyMsg{}, execute(c, request) })
}

// newConstantMethod is for a method whose response is always the same on one server without a WAL,
// a block cache or background tasks.
func newConstantMethod(response proto.Message) method {
	return func(*call, []byte) (proto.Message, error) { return response, nil }
}

// The exception classes that only this package uses.
const (
	constraintException      = "org.apache.hadoop.hbase.constraint.ConstraintException"
	unknownRegionException   = "org.apache.hadoop.hbase.UnknownRegionException"
	regionStateException     = "org.apache.hadoop.hbase.client.DoNotRetryRegionException"
	mergeRegionException     = "org.apache.hadoop.hbase.exceptions.MergeRegionException"
	createSnapshotException  = "org.apache.hadoop.hbase.snapshot.SnapshotCreationException"
	unknownSnapshotException = "org.apache.hadoop.hbase.snapshot.UnknownSnapshotException"
	expiredSnapshotException = "org.apache.hadoop.hbase.snapshot.SnapshotTTLExpiredException"
)

func newUnsupportedError(format string, arguments ...any) error {
	return engine.NewUnsupportedError(fmt.Sprintf(format, arguments...))
}
