package cluster

import (
	"context"
	"fmt"
	"time"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/target"
)

// procedureTimeoutFactor multiplies the timeout for a procedure on a responsive cluster.
const procedureTimeoutFactor = 60

// CallMaster calls an idempotent MasterService method, with retries.
func (c *Cluster) CallMaster(ctx context.Context, method string, request, response proto.Message) error {
	return c.runWhileMetaResponds(ctx, func(ctx context.Context) error { return c.callMasterWithRetries(ctx, method, request, response) })
}

func (c *Cluster) callMasterWithRetries(ctx context.Context, method string, request, response proto.Message) error {
	return c.RunWithRetries(ctx, func() error { return c.callMasterOnce(ctx, method, request, response) })
}

func (c *Cluster) callMasterOnce(ctx context.Context, method string, request, response proto.Message) error {
	payload, err := c.callRole(ctx, &c.master, rpc.Request{Method: method, Payload: protocol.MarshalPayload(request)})
	if err != nil {
		return err
	}
	return protocol.UnmarshalMessage(payload.Message, response)
}

// runWhileMetaResponds cancels operation if the server of hbase:meta stops responding. In that state
// the master still responds, but never completes a procedure.
func (c *Cluster) runWhileMetaResponds(ctx context.Context, operation func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	monitorDone := make(chan struct{})
	go func() {
		defer close(monitorDone)
		for (target.WallClock{}).Sleep(ctx, c.timeout/20) == nil {
			if err := c.pingRole(ctx, &c.meta); err != nil {
				cancel(err)
			}
		}
	}()
	err := operation(ctx)
	cancel(nil)
	<-monitorDone
	return err
}

// A ProcedureRequest is a MasterService request that has the fields nonce_group and nonce.
type ProcedureRequest interface {
	proto.Message
	GetNonceGroup() uint64
	GetNonce() uint64
}

// RunProcedure starts a master procedure and waits for it to finish. It sets the nonce of request, so
// that a retry does not start a second procedure.
func (c *Cluster) RunProcedure(ctx context.Context, method string, request ProcedureRequest) error {
	nonce, message := protocol.NewNonce(), request.ProtoReflect()
	message.Set(message.Descriptor().Fields().ByName("nonce_group"), protoreflect.ValueOfUint64(nonce.Group))
	message.Set(message.Descriptor().Fields().ByName("nonce"), protoreflect.ValueOfUint64(nonce.Value))
	return c.runWhileMetaResponds(ctx, func(ctx context.Context) error {
		var response hbase2pb.ProcedureResponse
		if err := c.callMasterWithRetries(ctx, method, request, &response); err != nil || response.ProcId == nil {
			return err // without an ID, the call was synchronous
		}
		return c.waitForProcedure(ctx, method, response.GetProcId())
	})
}

func (c *Cluster) waitForProcedure(ctx context.Context, method string, procedureID uint64) error {
	timeout := procedureTimeoutFactor * c.timeout
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the master did not finish %s (procedure %d) within %v", method, procedureID, timeout))
	defer cancel()
	return PollUntil(ctx, func() (bool, error) {
		var result pb.GetProcedureResultResponse
		err := c.callMasterWithRetries(ctx, "getProcedureResult", &pb.GetProcedureResultRequest{ProcId: &procedureID}, &result)
		switch {
		case err != nil:
			return false, err
		case result.GetState() == pb.GetProcedureResultResponse_NOT_FOUND:
			return false, fmt.Errorf("the master has no record of %s (procedure %d)", method, procedureID)
		case result.Exception != nil:
			exception := result.GetException().GetGenericException()
			return false, c.handleFinalError(protocol.ParseException(exception.GetClassName(), exception.GetMessage()))
		}
		return result.GetState() == pb.GetProcedureResultResponse_FINISHED, nil
	})
}

// PollUntil calls isDone until it returns true or an error. The interval is about a tenth of the elapsed time.
func PollUntil(ctx context.Context, isDone func() (bool, error)) error {
	for startTime := time.Now(); ; {
		if done, err := isDone(); done || err != nil {
			return err
		}
		if err := (target.WallClock{}).Sleep(ctx, min(initialRetryDelay+time.Since(startTime)/10, maxRetryDelay)); err != nil {
			return err
		}
	}
}
