package rpcserver

import (
	"sync"

	"github.com/hbrun/hbrun/internal/protocol"
)

// minRetainedNonces bounds the registry to about 25 MB. HBase retains a nonce for 30 minutes instead.
const minRetainedNonces = 400_000

// A nonceRegistry detects the retry of an operation that has been applied.
type nonceRegistry struct {
	mutex   sync.Mutex
	running map[protocol.Nonce]*sync.WaitGroup
	applied recentMap[protocol.Nonce, struct{}]
}

// beginOperation waits for a running operation that has the same nonce. It reports whether the caller
// must apply the operation and then call endOperation.
func (r *nonceRegistry) beginOperation(nonce protocol.Nonce) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for operation := r.running[nonce]; operation != nil; operation = r.running[nonce] {
		r.mutex.Unlock()
		operation.Wait()
		r.mutex.Lock()
	}
	if _, isApplied := r.applied.getValue(nonce); isApplied {
		return false
	}
	if r.running == nil {
		r.running = map[protocol.Nonce]*sync.WaitGroup{}
	}
	operation := new(sync.WaitGroup)
	operation.Add(1)
	r.running[nonce] = operation
	return true
}

func (r *nonceRegistry) endOperation(nonce protocol.Nonce, isApplied bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if isApplied {
		r.applied.setValue(nonce, struct{}{}, minRetainedNonces)
	}
	r.running[nonce].Done()
	delete(r.running, nonce)
}
