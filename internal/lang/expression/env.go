package expression

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/random"
)

// Limits on one evaluation.
const (
	MaxCallDepth = 200
	MaxMemory    = 512 << 20
	// MaxSteps bounds the predicate calls, user function calls and visited items, so that every evaluation terminates.
	MaxSteps = 500_000_000
)

// An Env is the state that expressions read. One goroutine uses it at a time.
type Env struct {
	Context  context.Context
	Fields   []value.Value
	Bindings []value.Value
	Now      func() time.Time
	// Iteration identifies one execution of a step, and seeds its inline datasets.
	Iteration random.Key

	randomState RandomState
	// aggregateLog is set while a condition is evaluated.
	aggregateLog *aggregateLog

	arguments     []value.Value
	locals        []value.Value // let variables, predicates' items, and arguments of user functions
	frameStart    int           // index in locals of the current user function's first argument
	callDepth     int
	baseCallDepth int // inherited from the calling Env
	evalDepth     int // number of nested Eval calls
	chargedBytes  int
	steps         int  // steps of this evaluation before the last checkpoint
	pendingSteps  int  // steps since the last checkpoint
	isFolding     bool // constant folding is in progress
	isMemoizing   bool // a memoized expression is being evaluated
	isIndexing    bool // the keys of an index are being evaluated
	freeChunk     []byte
}

// SeedRandom makes each subsequent random value a function of key and its sequence number.
func (e *Env) SeedRandom(key random.Key) { e.randomState = RandomState{key: key} }

// RandomState is a position in the random sequence of an Env.
type RandomState struct {
	key         random.Key
	streamCount int64
}

// GetRandomState returns the current state, for RestoreRandomState.
func (e *Env) GetRandomState() RandomState { return e.randomState }

// RestoreRandomState rewinds the random sequence to state.
func (e *Env) RestoreRandomState(state RandomState) { e.randomState = state }

// SetBinding stores v in slot, and discards the bindings in higher slots.
func (e *Env) SetBinding(slot int, v value.Value) { e.Bindings = append(e.Bindings[:slot], v) }

// Fork returns an Env for another goroutine, with the same bindings and random state.
func (e *Env) Fork() *Env {
	return &Env{Context: e.Context, Bindings: slices.Clone(e.Bindings), Now: e.Now, Iteration: e.Iteration, randomState: e.randomState}
}

// InheritCallDepth starts the new Env e at the call depth of outer, which calls it on the same goroutine.
func (e *Env) InheritCallDepth(outer *Env) *Env {
	e.callDepth, e.baseCallDepth = outer.callDepth, outer.callDepth
	return e
}

// allocateBuffer returns an empty buffer with capacity for size bytes. Short buffers share a chunk to save
// allocations; the chunk is small because one live text retains all of it.
func (e *Env) allocateBuffer(size int) []byte {
	const chunkSize = 1024
	if size > chunkSize/4 {
		return make([]byte, 0, size)
	}
	if cap(e.freeChunk) < size {
		e.freeChunk = make([]byte, 0, chunkSize)
	}
	return e.freeChunk
}

// commitBuffer converts the most recent result of allocateBuffer to text.
func (e *Env) commitBuffer(buffer []byte) value.Value {
	if len(buffer) > 0 && cap(e.freeChunk) > 0 && &buffer[0] == &e.freeChunk[:1][0] {
		e.freeChunk = buffer[len(buffer):]
	}
	return value.NewBytes(buffer)
}

// bytesPerStep is the number of bytes whose processing costs about as much as one predicate call.
const bytesPerStep = 32

// chargeMemory counts bytes against MaxMemory.
func (e *Env) chargeMemory(location site, bytes int) {
	e.pendingSteps += bytes / bytesPerStep
	e.chargedBytes += bytes
	if e.chargedBytes > MaxMemory {
		e.failMemoryLimit(location)
	}
}

func (e *Env) failMemoryLimit(location site) {
	if e.isFolding {
		panic(evalPanic{errTooLargeToFold})
	}
	location.abortEvaluation(errMemoryLimit)
}

// chargeSteps counts steps against MaxSteps, and periodically checks for cancellation.
func (e *Env) chargeSteps(location site, steps int) {
	const stepsPerCheckpoint = 4096
	e.pendingSteps += steps
	if e.pendingSteps >= stepsPerCheckpoint {
		e.runCheckpoint(location, steps)
	}
}

func (e *Env) runCheckpoint(location site, steps int) {
	// The cap excludes steps that chargeMemory accumulated in earlier evaluations without a checkpoint.
	e.steps, e.pendingSteps = e.steps+min(e.pendingSteps, steps+MaxMemory/bytesPerStep), 0
	if e.steps > MaxSteps {
		location.abortEvaluation(errStepLimit)
	}
	if e.Context != nil && e.Context.Err() != nil {
		panic(evalPanic{context.Cause(e.Context)})
	}
}

// chargeTraversal counts the steps for traversing all of v.
func (e *Env) chargeTraversal(location site, v value.Value) {
	e.chargeSteps(location, int(v.EstimateSize()/bytesPerStep))
}

var (
	errMemoryLimit = fmt.Errorf("this expression needs more than the limit of %d MiB; use a dataset, which is streamed", MaxMemory>>20)
	errStepLimit   = fmt.Errorf("this expression takes more than the limit of %d million steps; a dataset has no such limit", MaxSteps/1_000_000)
)
