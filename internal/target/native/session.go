package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native/cluster"
)

var errSessionClosed = errors.New("the session has been closed")

type session struct {
	target  *Target
	options target.SessionOptions
	lease   *cluster.Lease // nil if options.ReadOnly

	// Schema changes use lifetimeCtx instead of the caller's context. The master completes them even
	// after a cancellation, and Close must wait for that.
	lifetimeCtx   context.Context
	cancel        context.CancelFunc
	schemaChanges sync.WaitGroup

	mu       sync.Mutex
	isClosed bool
	// tableTags and namespaceTags record every create request that was not denied, including those that failed.
	tableTags, namespaceTags []ownerTag
	namespaceCreators        map[ownerTag]func() error // each runs at most once
}

// OpenSession implements target.Target. It creates nothing on the cluster except a lease.
func (t *Target) OpenSession(ctx context.Context, options target.SessionOptions) (target.Session, error) {
	if err := t.cluster.GetRecentOutage(); err != nil {
		return nil, err
	}
	if options.Namespace != "" {
		if exists, err := t.cluster.HasNamespace(ctx, options.Namespace); !exists {
			return nil, cmp.Or(err, fmt.Errorf("the cluster has no namespace %s", options.Namespace))
		}
	}
	s := &session{target: t, options: options, namespaceCreators: map[ownerTag]func() error{}}
	if !options.ReadOnly {
		lease, err := t.cluster.AcquireLease(ctx)
		if err != nil {
			return nil, err
		}
		s.lease = lease
	}
	s.lifetimeCtx, s.cancel = context.WithCancel(context.Background())
	return s, nil
}

func (s *session) GetClock() target.Clock { return target.WallClock{} }

func (s *session) GetEnvironment() ([]string, error) { return s.target.getEnvironment() }

// newOwnerTag sets Kept if the znode of the lease is missing, so that the cleanup of other machines skips the resource.
func (s *session) newOwnerTag(name string) ownerTag {
	return ownerTag{RunID: s.lease.RunID, Name: name, Kept: s.options.Keep || s.lease.IsZNodeDenied}
}

func (s *session) OpenTable(ctx context.Context, schema hbase.Schema) (target.Table, error) {
	name := target.ResolveTableName(schema, s.options, true)
	t := &table{session: s, cluster: s.target.cluster, name: name, families: schema.Families, locator: s.target.cluster.NewLocator(name)}
	var err error
	switch {
	case schema.Ownership == hbase.Existing:
		err = t.validateExistingTable(ctx, schema)
	case s.options.ReadOnly:
		err = fmt.Errorf("a read-only session cannot create table %s", name)
	default:
		t.tag = s.newOwnerTag(name.String())
		err = s.runSchemaChange(ctx, func(ctx context.Context) error { return s.createTable(ctx, name, schema) })
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

// runSchemaChange waits for change, which continues in the background if ctx ends first.
func (s *session) runSchemaChange(ctx context.Context, change func(context.Context) error) error {
	done := make(chan error, 1)
	s.mu.Lock()
	if s.isClosed {
		done <- errSessionClosed
	} else if ctx.Err() == nil {
		s.schemaChanges.Go(func() { done <- change(s.lifetimeCtx) })
	}
	s.mu.Unlock()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *session) createTable(ctx context.Context, name hbase.TableName, schema hbase.Schema) error {
	if name.Namespace != hbase.DefaultNamespace && name.Namespace != s.options.Namespace {
		if err := s.ensureNamespace(name.Namespace); err != nil {
			return err
		}
	}
	tag := s.newOwnerTag(name.String())
	descriptor := protocol.TableDescriptor{Name: name, Families: schema.Families, Attributes: map[string]string{}}
	maps.Copy(descriptor.Attributes, schema.Attributes)
	descriptor.Attributes[ownerTagAttribute] = tag.String()
	err := target.CreateWithCodecCheck(schema, func() error { return s.target.cluster.CreateTable(ctx, descriptor, schema.Splits) })
	s.recordCreation(&s.tableTags, tag, err)
	if cluster.IsException(err, "TableExistsException") {
		return fmt.Errorf("table %s already exists and was not modified; "+
			"declare it with existing: true, or run hbrun clean if an earlier run created it", name)
	}
	return translateAccessDenied(err, "create table "+name.String(), "CREATE (C) on the namespace "+name.Namespace)
}

// recordCreation adds tag to tags unless the create request was denied. The user could then not even
// read the descriptor, and Close would report a resource that does not exist.
func (s *session) recordCreation(tags *[]ownerTag, tag ownerTag, createErr error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !cluster.IsAccessDenied(createErr) && !slices.Contains(*tags, tag) {
		*tags = append(*tags, tag)
	}
}

func (s *session) ensureNamespace(name string) error {
	tag := s.newOwnerTag(name)
	s.mu.Lock()
	if s.namespaceCreators[tag] == nil {
		s.namespaceCreators[tag] = sync.OnceValue(func() error { return s.createNamespace(s.lifetimeCtx, tag) })
	}
	create := s.namespaceCreators[tag]
	s.mu.Unlock()
	return create()
}

// createNamespace does nothing if the namespace exists, which is possible for an hbase.Exact table.
func (s *session) createNamespace(ctx context.Context, tag ownerTag) error {
	exists, err := s.target.cluster.HasNamespace(ctx, tag.Name)
	if _, isRequestError := errors.AsType[*hbase.RequestError](err); exists || err != nil && !isRequestError {
		return err
	}
	err = s.target.cluster.CreateNamespace(ctx, &pb.NamespaceDescriptor{
		Name:          []byte(tag.Name),
		Configuration: []*pb.NameStringPair{{Name: new(ownerTagAttribute), Value: new(tag.String())}},
	})
	s.recordCreation(&s.namespaceTags, tag, err)
	if cluster.IsException(err, "NamespaceExistException") {
		return nil
	}
	return translateAccessDenied(err, "create a namespace", "the global permission ADMIN (A)")
}

// translateAccessDenied replaces an AccessDeniedException with a plain error, because a RequestError
// would count as a scenario failure.
func translateAccessDenied(err error, action, permission string) error {
	if requestError, ok := errors.AsType[*hbase.RequestError](err); ok && cluster.IsAccessDenied(err) {
		return fmt.Errorf("the user has no permission to %s, which requires %s; use --namespace with a namespace in which it can create tables (%s)",
			action, permission, requestError.Message)
	}
	return err
}

// Close accepts a context that has already ended. After a recent outage it uses a short timeout.
func (s *session) Close(ctx context.Context) (err error) {
	s.mu.Lock()
	wasClosed := s.isClosed
	s.isClosed = true
	s.mu.Unlock()
	if wasClosed {
		return nil
	}
	if ctx.Err() != nil {
		ctx = context.WithoutCancel(ctx)
	}
	if outage := s.target.cluster.GetRecentOutage(); outage != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, s.target.cluster.GetTimeout()/5, outage)
		defer cancel()
	}
	if s.lease != nil {
		defer func() { s.lease.Release(ctx, s.options.Keep || err != nil) }()
	}

	defer context.AfterFunc(ctx, s.cancel)()
	s.schemaChanges.Wait()
	s.cancel()
	if s.options.Keep {
		return nil
	}
	err = dropConcurrently(ctx, s.tableTags, s.target.dropOwnedTable)
	if err == nil {
		err = dropConcurrently(ctx, s.namespaceTags, s.target.dropOwnedNamespace)
	}
	if err != nil {
		return fmt.Errorf("%w; run hbrun clean to remove the remaining tables and namespaces", err)
	}
	return nil
}
