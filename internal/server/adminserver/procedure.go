package adminserver

import (
	"sync"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
)

// maxNonceCount is the number of the latest procedures whose retries are recognized.
const maxNonceCount = 10_000

// pollTimeoutMillis is HBase's default for how long a client polls IsSnapshotDone or IsProcedureDone.
// With 0, the asynchronous client fails without polling.
const pollTimeoutMillis = 5 * 60 * 1000

// A procedureLog runs procedures one at a time, and assigns their IDs.
type procedureLog struct {
	mutex     sync.Mutex
	lastID    uint64
	idByNonce map[protocol.Nonce]uint64
	nonces    []protocol.Nonce // the keys of idByNonce, oldest first
}

type nonceRequest interface {
	GetNonceGroup() uint64
	GetNonce() uint64
}

// runProcedure calls execute, unless request is the retry of a procedure that succeeded.
func (l *procedureLog) runProcedure(request nonceRequest, execute func() error) (id uint64, _ error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	nonce := protocol.Nonce{Group: request.GetNonceGroup(), Value: request.GetNonce()}
	if id, isRetry := l.idByNonce[nonce]; isRetry {
		return id, nil
	}
	if err := execute(); err != nil {
		return 0, err
	}
	l.lastID++
	if nonce.Value != 0 {
		l.recordNonce(nonce)
	}
	return l.lastID, nil
}

func (l *procedureLog) recordNonce(nonce protocol.Nonce) {
	if l.idByNonce == nil {
		l.idByNonce = map[protocol.Nonce]uint64{}
	}
	if len(l.nonces) == maxNonceCount {
		delete(l.idByNonce, l.nonces[0])
		l.nonces = l.nonces[1:]
	}
	l.idByNonce[nonce], l.nonces = l.lastID, append(l.nonces, nonce)
}

// newProcedure returns a method that responds with a procedure ID.
func newProcedure[Message any, Request interface {
	messagePointer[Message]
	nonceRequest
}](execute func(*call, Request) error) method {
	return newMethod(func(c *call, request Request) (*hbase2pb.ProcedureResponse, error) {
		id, err := c.procedures.runProcedure(request, func() error { return execute(c, request) })
		return &hbase2pb.ProcedureResponse{ProcId: &id}, err
	})
}

func (c *call) getProcedureResult(request *pb.GetProcedureResultRequest) (*pb.GetProcedureResultResponse, error) {
	c.procedures.mutex.Lock()
	defer c.procedures.mutex.Unlock()
	state := pb.GetProcedureResultResponse_FINISHED
	if id := request.GetProcId(); id == 0 || id > c.procedures.lastID {
		state = pb.GetProcedureResultResponse_NOT_FOUND
	}
	return &pb.GetProcedureResultResponse{State: &state}, nil
}
