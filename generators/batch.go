package generators

import (
	"errors"
	"runtime"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/panics"
	"github.com/hbrun/hbrun/spec"
)

// A Batch is a sequence of records, stored contiguously in Values. All batches of a stream have the same shape,
// and a batch is immutable once it has been emitted.
type Batch struct {
	Shape  *value.Shape
	Values []value.Value
	Count  int
	// Ranks is set, in all batches of a stream or in none, if the order of the records is significant: it comes
	// from an order stage or a sorted list. It has one non-decreasing entry per record, and equal ranks are ties.
	Ranks []int64

	// positions are the records' indexes in the stream before where. They seed the random values.
	positions []int64
}

// GetRecord returns the fields of the i-th record.
func (b *Batch) GetRecord(i int) []value.Value {
	width := len(b.Shape.Names)
	return b.Values[i*width : (i+1)*width : (i+1)*width]
}

// FormatRecord formats the i-th record for a message.
func (b *Batch) FormatRecord(i int) string { return b.Shape.NewMapping(b.GetRecord(i)...).String() }

// GetItems returns the records as mappings, or the values of a stream of plain values.
func (b *Batch) GetItems() []value.Value {
	if b.IsPlain() {
		return b.Values
	}
	return b.Shape.NewMappings(b.Values, b.Count)
}

// IsPlain reports whether the stream has plain values instead of records. Stages see each as a field named value.
func (b *Batch) IsPlain() bool { return b.Shape == plainShape }

var plainShape = value.NewShape("value")

func newRecordShape(names []string) *value.Shape { return &value.Shape{Names: names, IsRecord: true} }

// A sink consumes the batches of a stream. Returning an error stops the stream.
type sink = func(Batch) error

// batchSize is the maximum number of records in a batch. It amortizes the cost of starting a goroutine.
const batchSize = 1024

// mapBatchesOrdered applies transform concurrently to the batches from produce, and passes the results to emit in input
// order. produce and emit run on the caller's goroutine, as does transform for a short stream.
func mapBatchesOrdered[Out any](env *expression.Env, produce func(sink) error, transform func(*expression.Env, Batch) (Out, error), emit func(Out) error) error {
	type task struct {
		done chan struct{}
		out  Out
		err  error
	}
	var pending []*task
	var failure error
	finishOldest := func() {
		oldest := pending[0]
		pending = pending[1:]
		<-oldest.done
		if failure == nil {
			failure = oldest.err
		}
		if failure == nil {
			failure = emit(oldest.out)
		}
	}

	var inlineEnv *expression.Env
	recordCount, batchCount := 0, 0
	err := produce(func(batch Batch) error {
		const maxInlineBatches = 8
		recordCount, batchCount = recordCount+batch.Count, batchCount+1
		if recordCount <= batchSize && batchCount <= maxInlineBatches {
			if inlineEnv == nil {
				inlineEnv = env.Fork()
			}
			out, err := transform(inlineEnv, batch)
			if err != nil {
				return err
			}
			return emit(out)
		}
		started, workerEnv := &task{done: make(chan struct{})}, env.Fork()
		go func() {
			defer close(started.done)
			defer panics.RecoverError(&started.err)
			started.out, started.err = transform(workerEnv, batch)
		}()
		pending = append(pending, started)
		if len(pending) > 2*runtime.GOMAXPROCS(0) {
			finishOldest()
		}
		return failure
	})
	// Drain the batches produced before an error, so that the first failure in record order is returned.
	for len(pending) > 0 {
		finishOldest()
	}
	if failure != nil {
		return failure
	}
	return err
}

// attachRecord adds the record to err, if err is a diagnostic.
func attachRecord(err error, shape *value.Shape, fields []value.Value) error {
	diagnostic, ok := errors.AsType[*spec.Diagnostic](err)
	if !ok || len(shape.Names) == 0 {
		return err
	}
	annotated := *diagnostic
	annotated.Record = shape.NewMapping(fields[:len(shape.Names)]...).String()
	return &annotated
}
