package generators

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/spec"
)

// A memo caches the value of a global. It recomputes the value after an input file may have changed, and on every
// use if the global scans a table.
type memo[T any] struct {
	program *Program
	name    *spec.Name
	// dependencies has the dependencies that remain after caching, which fixes the random values and the time.
	dependencies expression.Dependencies

	mutex  sync.Mutex
	cached atomic.Pointer[cachedValue[T]]
}

type cachedValue[T any] struct {
	value T
	epoch int64
}

// evaluatingKey is the context key that marks the global with this name as being evaluated.
type evaluatingKey struct{ name *spec.Name }

func (p *Program) newMemo[T any](name *spec.Name, dependencies expression.Dependencies) *memo[T] {
	return &memo[T]{program: p, name: name, dependencies: expression.Dependencies{Scans: dependencies.Scans, Files: dependencies.Files, Datasets: dependencies.Datasets}}
}

// isCacheable reports whether the value can be reused.
func (m *memo[T]) isCacheable() bool { return len(m.dependencies.Scans) == 0 }

// getCachedValue returns the cached value, if there is a valid one.
func (m *memo[T]) getCachedValue() (value T, ok bool) {
	if cached := m.cached.Load(); cached != nil && (!m.dependencies.Files || cached.epoch == m.program.fileEpoch.Load()) {
		return cached.value, true
	}
	return value, false
}

func (m *memo[T]) getValue(env *expression.Env, compute func(*expression.Env) (T, error)) (value T, err error) {
	if value, ok := m.getCachedValue(); ok {
		return value, nil
	}
	// A cycle through rowkey() is invisible to the compiler, and would deadlock on m.mutex.
	if env.Context.Value(evaluatingKey{m.name}) != nil {
		return value, m.name.NewDiagnostic("%s depends on itself, through a table's rowkey", m.name.Text)
	}
	globalEnv := m.program.NewEnv(context.WithValue(env.Context, evaluatingKey{m.name}, true)).InheritCallDepth(env)
	if !m.isCacheable() {
		return compute(globalEnv)
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if value, ok := m.getCachedValue(); ok {
		return value, nil
	}
	epoch := m.program.fileEpoch.Load()
	value, err = compute(globalEnv)
	if err == nil {
		m.cached.Store(&cachedValue[T]{value, epoch})
	}
	return value, err
}
