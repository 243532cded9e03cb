package diff

import (
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/support/panics"
)

// maxBufferedBytes limits the rows that are buffered until the expected side is ready. Beyond it,
// AddRow blocks.
const maxBufferedBytes = 128 << 20

// A PendingComparer computes its expected side while rows are already arriving. The cells that it
// receives must not be empty, and must not be modified afterwards.
type PendingComparer struct {
	ready    chan struct{}
	comparer Comparer
	err      error

	buffered      []hbase.Block
	bufferedBytes int
	isFlushed     bool
}

// PrepareComparer calls create in a goroutine. Call Wait before releasing anything that create uses.
func PrepareComparer(create func() (Comparer, error)) *PendingComparer {
	p := &PendingComparer{ready: make(chan struct{})}
	go func() {
		defer close(p.ready)
		defer panics.RecoverError(&p.err)
		p.comparer, p.err = create()
	}()
	return p
}

// Wait returns when the expected side is ready, or has failed.
func (p *PendingComparer) Wait() { <-p.ready }

func (p *PendingComparer) flushBuffer() error {
	p.Wait()
	for i := 0; p.err == nil && i < len(p.buffered); i++ {
		p.err = p.comparer.AddRow(p.buffered[i].GetRowKey(), p.buffered[i])
	}
	p.buffered, p.isFlushed = nil, true
	return p.err
}

// AddRow implements Comparer.
func (p *PendingComparer) AddRow(key []byte, cells hbase.Block) error {
	if p.isFlushed {
		return p.comparer.AddRow(key, cells)
	}
	p.buffered, p.bufferedBytes = append(p.buffered, cells), p.bufferedBytes+len(cells)
	select {
	case <-p.ready:
	default:
		if p.bufferedBytes < maxBufferedBytes {
			return nil
		}
	}
	return p.flushBuffer()
}

// FinishComparison implements Comparer.
func (p *PendingComparer) FinishComparison() (*result.Diff, Details, error) {
	if err := p.flushBuffer(); err != nil {
		return nil, Details{}, err
	}
	return p.comparer.FinishComparison()
}
