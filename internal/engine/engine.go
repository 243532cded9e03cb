// Package engine is an in-memory storage engine that returns the same results as HBase 2.6.4,
// including its bugs. It implements the server side only; package embedded adds the client side.
//
// An Engine is a catalog of namespaces and tables. A Table stores its encoded cells in an arena.
// Each family of each region has a store: a memstore and files, which consist of segments that
// index the arena. A read merges segments with a mergeIterator, applies delete markers, version
// limits and TTLs in a storeScanner, and calls a filterEvaluator from a regionScanner. A
// timingChecker detects the results that depend on when a real server flushes or compacts.
//
// An error is a *hbase.RequestError with the exception class that HBase uses, a
// *hbase.UnsupportedError, or the cause of a canceled context.
package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hbrun/hbrun/internal/hbase"
)

// Options configure an Engine.
type Options struct {
	// MemoryLimit is the maximum total size of all tables in bytes. If it is 0, the limit is
	// memory.CellsShare of the memory that is available to the process.
	MemoryLimit int64
}

// An Engine is a catalog of namespaces and tables. It is safe for concurrent use.
type Engine struct {
	memory         memoryBudget
	lastRegionID   atomic.Uint64
	catalogVersion atomic.Uint64

	mutex      sync.Mutex // acquired before the lock of any table
	namespaces map[string]*namespace
	snapshots  map[string]*tableSnapshot
}

type namespace struct {
	tables        map[string]*Table // by qualifier
	configuration map[string]string
}

func newNamespace() *namespace { return &namespace{tables: map[string]*Table{}} }

// reservedNamespaces always exist.
var reservedNamespaces = []string{hbase.DefaultNamespace, "hbase"}

// NewEngine returns an engine that has the reserved namespaces and no tables.
func NewEngine(options Options) *Engine {
	e := &Engine{memory: memoryBudget{limit: options.MemoryLimit}, namespaces: map[string]*namespace{}, snapshots: map[string]*tableSnapshot{}}
	for _, name := range reservedNamespaces {
		e.namespaces[name] = newNamespace()
	}
	return e
}

// GetCatalogVersion returns a number that increases after each change to the set of tables, or to the
// schema, regions or state of one. To cache the catalog, call it before reading the catalog.
func (e *Engine) GetCatalogVersion() uint64 { return e.catalogVersion.Load() }

// CreateNamespace creates an empty namespace.
func (e *Engine) CreateNamespace(name string) error {
	if err := hbase.ValidateNamespace(name); err != nil {
		return err
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.namespaces[name] != nil {
		return hbase.NewRequestError(hbase.NamespaceExists, "namespace %s already exists", name)
	}
	e.namespaces[name] = newNamespace()
	return nil
}

// DeleteNamespace deletes a namespace that is empty and not reserved.
func (e *Engine) DeleteNamespace(name string) error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	switch n := e.namespaces[name]; {
	case n == nil:
		return newNamespaceNotFoundError(name)
	case slices.Contains(reservedNamespaces, name):
		return hbase.NewRequestError(constraintException, "cannot delete namespace %s: it is reserved", name)
	case len(n.tables) > 0:
		return hbase.NewRequestError(constraintException, "cannot delete namespace %s: its table count is %d, expected 0", name, len(n.tables))
	}
	delete(e.namespaces, name)
	return nil
}

// ListNamespaces returns the namespace names in ascending order.
func (e *Engine) ListNamespaces() []string {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return slices.Sorted(maps.Keys(e.namespaces))
}

// GetNamespaceConfiguration returns a copy of the configuration of a namespace.
func (e *Engine) GetNamespaceConfiguration(name string) (map[string]string, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.namespaces[name] == nil {
		return nil, newNamespaceNotFoundError(name)
	}
	return maps.Clone(e.namespaces[name].configuration), nil
}

// SetNamespaceConfiguration replaces the configuration of a namespace. It has no effect on requests,
// as on an HBase without quotas.
func (e *Engine) SetNamespaceConfiguration(name string, configuration map[string]string) error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.namespaces[name] == nil {
		return newNamespaceNotFoundError(name)
	}
	e.namespaces[name].configuration = maps.Clone(configuration)
	return nil
}

// CreateTable creates an enabled table in an existing namespace, from schema.Families, schema.Splits
// and schema.Attributes.
func (e *Engine) CreateTable(name hbase.TableName, schema hbase.Schema) (*Table, error) {
	validated, err := newTableSchema(name, schema)
	if err := cmp.Or(err, validateSplits(schema.Splits)); err != nil {
		return nil, err
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if err := e.checkNameAvailable(name); err != nil {
		return nil, err
	}
	table := &Table{engine: e, name: name, tableSchema: validated}
	table.setRegions(table.newRegions(schema.Splits))
	e.addTable(table)
	return table, nil
}

// checkNameAvailable requires e.mutex.
func (e *Engine) checkNameAvailable(name hbase.TableName) error {
	switch n := e.namespaces[name.Namespace]; {
	case n == nil:
		return newNamespaceNotFoundError(name.Namespace)
	case n.tables[name.Qualifier] != nil:
		return hbase.NewRequestError(hbase.TableExists, "table %s already exists", name)
	}
	return nil
}

// addTable requires e.mutex.
func (e *Engine) addTable(table *Table) {
	e.namespaces[table.name.Namespace].tables[table.name.Qualifier] = table
	e.catalogVersion.Add(1)
}

// OpenTable returns an existing table, which may be disabled.
func (e *Engine) OpenTable(name hbase.TableName) (*Table, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return e.findTable(name)
}

// findTable requires e.mutex.
func (e *Engine) findTable(name hbase.TableName) (*Table, error) {
	if n := e.namespaces[name.Namespace]; n != nil && n.tables[name.Qualifier] != nil {
		return n.tables[name.Qualifier], nil
	}
	return nil, newTableNotFoundError(name)
}

// ListTables returns the names of all tables, ordered by namespace and then by qualifier.
func (e *Engine) ListTables() []hbase.TableName {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	var names []hbase.TableName
	for _, n := range e.namespaces {
		for _, table := range n.tables {
			names = append(names, table.name)
		}
	}
	slices.SortFunc(names, func(a, b hbase.TableName) int {
		return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Qualifier, b.Qualifier))
	})
	return names
}

// SetTableEnabled enables a disabled table or disables an enabled one. A disabled table retains its
// cells and region IDs, and rejects reads and writes with NotServingRegionException.
func (e *Engine) SetTableEnabled(name hbase.TableName, isEnabled bool) error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	table, err := e.findTable(name)
	switch {
	case err != nil:
		return err
	case isEnabled && table.IsEnabled():
		return hbase.NewRequestError(hbase.TableNotDisabled, "table %s is already enabled", name)
	case !isEnabled && !table.IsEnabled():
		return hbase.NewRequestError(hbase.TableNotEnabled, "table %s is already disabled", name)
	}
	table.setEnabled(isEnabled)
	return nil
}

// DeleteTable deletes a disabled table and releases its memory. Later requests to its *Table fail
// with TableNotFoundException, even if a table with the same name is created.
func (e *Engine) DeleteTable(name hbase.TableName) error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	table, err := e.findTable(name)
	if err != nil {
		return err
	}
	if table.IsEnabled() {
		return hbase.NewRequestError(hbase.TableNotDisabled, "cannot delete table %s: disable it first", name)
	}
	delete(e.namespaces[name.Namespace].tables, name.Qualifier)
	table.markDeleted()
	return nil
}
