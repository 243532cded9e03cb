package thrift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

type session struct {
	*Target
	options target.SessionOptions
	journal *journal

	mu               sync.Mutex
	createdTables    []*table
	createdNamespace string
}

// OpenSession implements target.Target. A session has its own namespace only on Thrift 2.
func (t *Target) OpenSession(_ context.Context, options target.SessionOptions) (target.Session, error) {
	return &session{Target: t, options: options, journal: createJournal(t.client.endpoint.Address, options)}, nil
}

func (s *session) GetClock() target.Clock { return target.WallClock{} }

func (s *session) GetEnvironment() ([]string, error) {
	return []string{"HBRUN_THRIFT=" + s.client.endpoint.Address}, nil
}

func (s *session) OpenTable(ctx context.Context, schema hbase.Schema) (_ target.Table, err error) {
	name := target.ResolveTableName(schema, s.options, s.client.endpoint.Version2).String()
	t := &table{
		Target: s.Target, name: name, schema: schema, journal: s.journal,
		claim: ownershipClaim{table: name, runID: s.options.ID, isPrivate: schema.Ownership == hbase.Private},
	}
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case schema.Ownership == hbase.Existing:
		err = s.validateExistingTable(ctx, name)
	default:
		// The gateway completes a call that was canceled, and Close must know its outcome.
		err = s.createTable(context.WithoutCancel(ctx), t)
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

func (s *session) validateExistingTable(ctx context.Context, name string) error {
	if exists, err := s.service.hasTable(ctx, name); err != nil || !exists {
		return cmp.Or(err, fmt.Errorf("table %s %w", name, hbase.ErrTableMissing))
	}
	if isEnabled, err := s.service.isTableEnabled(ctx, name); err != nil || !isEnabled {
		return cmp.Or(err, fmt.Errorf("table %s is disabled", name))
	}
	return nil
}

func (s *session) createTable(ctx context.Context, t *table) error {
	if t.claim.isPrivate {
		if err := s.ensureNamespace(ctx, hbase.ParseTableName(t.name).Namespace); err != nil {
			return err
		}
		s.journal.updateRecord(func(record *runRecord) { record.Tables = append(record.Tables, t.name) })
	} else if exists, err := s.service.hasTable(ctx, t.name); err != nil || exists {
		return cmp.Or(err, fmt.Errorf("table %s already exists, and exact_name requires an unused name", t.name))
	}
	err := target.CreateWithCodecCheck(t.schema, func() error { return s.service.createTable(ctx, t.name, t.schema, s.options.ID) })
	if err != nil && !errors.Is(err, target.ErrUnknownOutcome) {
		return err
	}
	if err == nil {
		err = t.recordCreationID(ctx)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.createdTables = append(s.createdTables, t)
	return err
}

// ensureNamespace creates the namespace of a private table on first use, unless it is an existing one.
func (s *session) ensureNamespace(ctx context.Context, namespace string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if namespace == hbase.DefaultNamespace || namespace == s.options.Namespace || namespace == s.createdNamespace {
		return nil
	}
	s.journal.updateRecord(func(record *runRecord) { record.Namespace = namespace })
	err := serviceV2{s.client}.createNamespace(ctx, namespace, s.options.ID)
	if err == nil || errors.Is(err, target.ErrUnknownOutcome) {
		s.createdNamespace = namespace
	}
	if err != nil {
		return newOpaqueError("cannot create namespace "+namespace+" (use --namespace to select an existing one)", err)
	}
	return nil
}

func (s *session) Close(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	tables, namespace := s.createdTables, s.createdNamespace
	s.createdTables, s.createdNamespace = nil, ""
	if s.options.Keep {
		s.journal.closeJournal(true)
		return nil
	}
	ctx = context.WithoutCancel(ctx) // each call has its own timeout
	dropErrors := make([]error, len(tables))
	var group sync.WaitGroup
	for i, t := range tables {
		group.Go(func() {
			t.adminMu.Lock()
			defer t.adminMu.Unlock()
			dropErrors[i] = s.dropTable(ctx, t.claim)
		})
	}
	group.Wait()
	isRetained, err := false, errors.Join(dropErrors...)
	if err == nil && namespace != "" {
		isRetained, err = s.dropNamespace(ctx, namespace, s.options.ID)
	}
	s.journal.closeJournal(isRetained || err != nil)
	return err
}
