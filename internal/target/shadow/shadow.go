// Package shadow executes every call on an actual target and on an oracle, and reports the results
// that differ.
//
// Three measures prevent false positives. Calls that can affect each other execute in the same order
// on both targets. Timestamps that a server would assign are assigned here, so both targets store the
// same ones. A difference becomes a warning where a correct server can return either result.
package shadow

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/embedded"
)

// NewTarget returns a target that returns the results of actual, and supports the features that both
// actual and oracle support. Close closes both.
func NewTarget(actual target.Target, oracle *embedded.Target) target.Target {
	return &shadowTarget{actual, oracle}
}

type shadowTarget struct {
	actual target.Target
	oracle *embedded.Target
}

func (t *shadowTarget) CheckFeature(feature target.Feature) error {
	if err := t.actual.CheckFeature(feature); err != nil {
		return err
	}
	return convertOracleError(t.oracle.CheckFeature(feature))
}

func (t *shadowTarget) GetServerInfo() target.ServerInfo { return t.actual.GetServerInfo() }

// convertOracleError replaces the hint of an UnsupportedError, which would suggest a real target.
func convertOracleError(err error) error {
	if unsupported, ok := errors.AsType[*hbase.UnsupportedError](err); ok {
		return &hbase.UnsupportedError{Target: unsupported.Target, Feature: unsupported.Feature, Hint: "run without --shadow"}
	}
	return err
}

func (t *shadowTarget) OpenSession(ctx context.Context, options target.SessionOptions) (target.Session, error) {
	actual, err := t.actual.OpenSession(ctx, options)
	if err != nil {
		return nil, err
	}
	oracle, err := t.oracle.OpenSession(ctx, options)
	if err != nil {
		return nil, errors.Join(err, actual.Close(ctx))
	}
	return &session{actual: actual, oracle: oracle, hasScanMetrics: t.actual.CheckFeature(target.ScanMetrics) == nil}, nil
}

func (t *shadowTarget) Close() error { return errors.Join(t.actual.Close(), t.oracle.Close()) }

type session struct {
	actual, oracle target.Session
	hasScanMetrics bool
	// clockOffsetMillis is the maximum observed lead of a server's clock over the session's clock.
	clockOffsetMillis atomic.Int64
}

func (s *session) GetClock() target.Clock { return s.actual.GetClock() }

func (s *session) estimateServerTime() time.Time {
	return s.GetClock().Now().Add(time.Duration(s.clockOffsetMillis.Load()) * time.Millisecond)
}

// recordServerTimestamp ensures that later writes get a timestamp of at least timestamp.
func (s *session) recordServerTimestamp(timestamp int64) {
	offset := timestamp - s.GetClock().Now().UnixMilli()
	for {
		current := s.clockOffsetMillis.Load()
		if offset <= current || s.clockOffsetMillis.CompareAndSwap(current, offset) {
			return
		}
	}
}

func (s *session) GetEnvironment() ([]string, error) {
	if _, err := s.oracle.GetEnvironment(); err != nil {
		return nil, convertOracleError(err)
	}
	return s.actual.GetEnvironment()
}

func (s *session) OpenTable(ctx context.Context, schema hbase.Schema) (target.Table, error) {
	oracle, err := s.oracle.OpenTable(ctx, schema)
	if err != nil {
		return nil, convertOracleError(err)
	}
	actual, err := s.actual.OpenTable(ctx, schema)
	if err != nil {
		return nil, err
	}
	return &table{session: s, actual: actual, oracle: oracle.(*embedded.Table)}, nil
}

func (s *session) Close(ctx context.Context) error {
	return errors.Join(s.actual.Close(ctx), s.oracle.Close(ctx))
}
