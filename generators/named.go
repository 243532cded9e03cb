package generators

import (
	"sort"
	"sync"
	"sync/atomic"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// A namedDataset is regenerated on each use, in constant memory, unless an expression or an index needs all of its
// records. It is then materialized once, and every use reads the materialized records.
type namedDataset struct {
	source             *Source
	definition         *Source
	cache              *memo[*materializedRecords]
	needsMaterializing atomic.Bool
	// filterCount counts the streams that an index could have served, and cannotMaterialize ends the attempts to build one.
	filterCount       atomic.Int64
	cannotMaterialize atomic.Bool
}

func (p *Program) compileNamedDataset(name *spec.Name, list *spec.List) *namedDataset {
	definition := p.CompileSource(p.GetGlobalScope(), list)
	definition.Dependencies.Datasets = true
	n := &namedDataset{definition: definition, cache: p.newMemo[*materializedRecords](name, definition.Dependencies)}
	source := *definition
	source.Dependencies, source.named, source.stream, source.list = n.cache.dependencies, n, n.streamBatches, n.collectItems
	n.source = &source
	return n
}

// newEnv returns the environment of the definition, which has no step bindings and is seeded by the dataset's name.
func (n *namedDataset) newEnv(env *expression.Env) *expression.Env {
	globalEnv := n.cache.program.NewEnv(env.Context).InheritCallDepth(env)
	globalEnv.SeedRandom(n.cache.program.GetRandomKey("data/" + n.cache.name.Text))
	return globalEnv
}

func (n *namedDataset) streamBatches(env *expression.Env, emit sink) error {
	if _, isMaterialized := n.cache.getCachedValue(); !isMaterialized && (!n.needsMaterializing.Load() || !n.cache.isCacheable()) {
		return n.definition.stream(n.newEnv(env), emit)
	}
	materialized, err := n.materializeRecords(env)
	if err != nil {
		return err
	}
	for _, batch := range materialized.batches {
		if err := emit(batch); err != nil {
			return err
		}
	}
	return nil
}

func (n *namedDataset) collectItems(env *expression.Env) (value.Value, error) {
	materialized, err := n.materializeRecords(env)
	if err != nil {
		return value.Nil, err
	}
	return materialized.getList(), nil
}

func (n *namedDataset) materializeRecords(env *expression.Env) (*materializedRecords, error) {
	return n.cache.getValue(env, func(env *expression.Env) (*materializedRecords, error) {
		materialized := newMaterializedRecords()
		return materialized, n.definition.streamWithMemoryLimit(n.newEnv(env), materialized.appendBatch)
	})
}

// materializedRecords are all of a stream's batches.
type materializedRecords struct {
	batches []Batch
	ends    []int // cumulative record count after each batch
	getList func() value.Value
	indexes expression.IndexedList
}

func newMaterializedRecords() *materializedRecords {
	h := &materializedRecords{}
	h.getList = sync.OnceValue(func() value.Value {
		items := make([]value.Value, 0, h.countRecords()+1) // NewRankedList appends one element
		var ranks []int64
		for _, batch := range h.batches {
			items, ranks = append(items, batch.GetItems()...), append(ranks, batch.Ranks...)
		}
		return value.NewRankedList(items, ranks)
	})
	return h
}

func (h *materializedRecords) appendBatch(batch Batch) error {
	batch.positions = nil
	h.batches, h.ends = append(h.batches, batch), append(h.ends, h.countRecords()+batch.Count)
	h.indexes.Length = h.countRecords()
	return nil
}

func (h *materializedRecords) countRecords() int {
	if len(h.ends) == 0 {
		return 0
	}
	return h.ends[len(h.ends)-1]
}

// locateRecord returns the batch that has the record at position, and the record's index in that batch.
func (h *materializedRecords) locateRecord(position int) (*Batch, int) {
	i := sort.SearchInts(h.ends, position+1)
	return &h.batches[i], position - h.ends[i] + h.batches[i].Count
}

func (h *materializedRecords) getRecord(position int) []value.Value {
	batch, index := h.locateRecord(position)
	return batch.GetRecord(index)
}
