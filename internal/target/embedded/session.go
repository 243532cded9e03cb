package embedded

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/server"
	"github.com/hbrun/hbrun/internal/target"
)

type session struct {
	target     *Target
	options    target.SessionOptions
	clock      target.Clock
	tableNames []hbase.TableName

	// regionMutex serializes splits, merges and moves, which would invalidate each other's region IDs.
	regionMutex sync.Mutex
	// uncompactedTables have had a split or a merge while their compactions were disabled. regionMutex guards it.
	uncompactedTables []*engine.Table

	serverMutex sync.Mutex
	server      atomic.Pointer[server.Server]
	requestLog
}

func (s *session) GetClock() target.Clock { return s.clock }

// GetEnvironment starts the session's server. It is one per session because it uses the session's clock.
func (s *session) GetEnvironment() ([]string, error) {
	if err := s.target.CheckFeature(target.Exec); err != nil {
		return nil, err
	}
	s.serverMutex.Lock()
	defer s.serverMutex.Unlock()
	if s.server.Load() == nil {
		started, err := server.StartServer(server.Options{Engine: s.target.engine, Now: s.clock.Now, Observer: s.addRequest})
		if err != nil {
			return nil, err
		}
		s.server.Store(started)
	}
	return s.server.Load().GetEnvironment(), nil
}

// RecordRequests implements target.RequestRecorder.
func (s *session) RecordRequests(retainCells bool) (stopRecording func() []target.ClientRequest) {
	// A scanner is reported when it ends, and a program need not close its scanners.
	flushScanners := func() {
		if started := s.server.Load(); started != nil {
			started.FlushScanners()
		}
	}
	flushScanners()
	recording := s.startRecording(retainCells)
	return func() []target.ClientRequest {
		flushScanners()
		return s.stopRecording(recording)
	}
}

// OpenTable creates any missing namespace, because a user cannot create one in advance.
func (s *session) OpenTable(_ context.Context, schema hbase.Schema) (target.Table, error) {
	s.target.catalogMutex.Lock()
	defer s.target.catalogMutex.Unlock()
	openTable := s.createTable
	if s.target.options.LoadsFixtures {
		openTable = s.openFixtureTable
	}
	table, err := openTable(schema)
	if err != nil {
		return nil, err
	}
	return &Table{session: s, table: table, requestTime: engine.RequestTime{Now: s.clock.Now}}, nil
}

func (s *session) createTable(schema hbase.Schema) (*engine.Table, error) {
	if schema.Ownership == hbase.Existing {
		return nil, s.target.CheckFeature(target.ExistingTable)
	}
	catalog, name := s.target.engine, target.ResolveTableName(schema, s.options, true)
	if err := catalog.CreateNamespace(name.Namespace); err != nil && !hasErrorClass(err, hbase.NamespaceExists) {
		return nil, err
	}
	table, err := catalog.CreateTable(name, schema)
	if schema.Ownership == hbase.Exact && hasErrorClass(err, hbase.TableExists) {
		return nil, fmt.Errorf("table %s already exists in another scenario; exact_name requires an unused name", name)
	}
	if err != nil {
		s.deleteNamespaceIfEmpty(name.Namespace)
		return nil, err
	}
	s.tableNames = append(s.tableNames, name)
	return table, nil
}

func (s *session) openFixtureTable(schema hbase.Schema) (*engine.Table, error) {
	name, isExisting := hbase.ParseTableName(schema.Name), schema.Ownership == hbase.Existing
	schema.Name, schema.Ownership = name.String(), hbase.Exact
	earlier, isDeclared := s.target.fixtureSchemas[name]
	table, err := s.target.engine.OpenTable(name)
	switch {
	case err == nil && isDeclared && !isExisting && !reflect.DeepEqual(earlier, schema):
		return nil, fmt.Errorf("an earlier file declares table %s with other families or splits; declare it once and include that file", name)
	case err == nil:
		return table, nil
	case len(schema.Families) == 0:
		return nil, fmt.Errorf("existing table %s has no families, and no earlier file creates it; hbrun import reads them from a cluster", name)
	}
	s.target.fixtureSchemas[name] = schema
	return s.createTable(schema)
}

// Close ignores SessionOptions.Keep, because nothing can access the tables afterward.
func (s *session) Close(context.Context) (err error) {
	if started := s.server.Swap(nil); started != nil {
		err = started.Close()
	}
	if s.target.options.LoadsFixtures {
		return err
	}
	s.target.catalogMutex.Lock()
	defer s.target.catalogMutex.Unlock()
	for _, name := range s.tableNames {
		// A program may already have disabled or deleted the table.
		_ = s.target.engine.SetTableEnabled(name, false)
		if deleteErr := s.target.engine.DeleteTable(name); !hasErrorClass(deleteErr, hbase.TableNotFound) {
			err = errors.Join(err, deleteErr)
		}
		s.deleteNamespaceIfEmpty(name.Namespace)
	}
	s.tableNames = nil
	return err
}

func (s *session) deleteNamespaceIfEmpty(namespace string) {
	_ = s.target.engine.DeleteNamespace(namespace) // fails only if the namespace is reserved or has tables
}

func hasErrorClass(err error, class string) bool {
	requestErr, ok := errors.AsType[*hbase.RequestError](err)
	return ok && requestErr.Class == class
}
